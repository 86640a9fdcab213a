"""Rubricator without a screen. `rubricator.core.api` holds the public API."""

import logging
import os

# Both libraries read these when they are first imported, and users' documents are confidential.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# On a GPU, transformers would download kernels from the model hub, and run them.
os.environ["USE_HUB_KERNELS"] = "NO"
os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")  # on Windows it copies files instead, which is fine
# A plain HTTP download reports steady progress and can be cancelled.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
# After each product of matrices, NumPy's threads would spin for a while, on cores that the window needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

logging.getLogger("rubricator").addHandler(logging.NullHandler())
