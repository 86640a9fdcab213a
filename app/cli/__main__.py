"""`python -m rubricator.app.cli`, for a Python that has no `rubricator` script, such as the installer's."""

from rubricator.app.cli import main

main()
