"""The encoder's speed beside sentence-transformers', and what its one-byte weights cost in accuracy."""

import tempfile
import time
from pathlib import Path
from statistics import mean, median
from unittest import mock

from data_sets import Results, WorkCache, load, parser
from scoring import predictor_in, quality, suggestions_for
from tables import print_table

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.training.options import TrainOptions
from rubricator.core.util.progress import silent
from rubricator.trainer import jobs

TIMED = {"arxiv": 256, "banking77": 2048}
ROUNDS = 3


def speeds(arguments, encoders):
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(arguments.encoder, device="cpu")
    ways = {"sentence-transformers": peer.encode} | {
        name: lambda texts, encoder=encoder: [encoder.encode(texts[n : n + 16]) for n in range(0, len(texts), 16)]
        for name, encoder in encoders.items()
    }
    rows = []
    for name, count in TIMED.items():
        texts, rates = [each.text for each in load(arguments.data, name).pool[:count]], {way: [] for way in ways}
        for _ in range(ROUNDS):
            for way, encode in ways.items():
                started = time.perf_counter()
                encode(texts)
                rates[way].append(count / (time.perf_counter() - started))
        rows.append([name, *(f"{median(each):.1f}" for each in rates.values())])
    print_table(["Documents a second", *ways], rows)


def accuracy(arguments, name, size, seed, encoder):
    """The product's own training and scoring, with that encoder for both."""
    data_set = load(arguments.data, name)
    cache = WorkCache(arguments.work, encoder)
    job = data_set.job(data_set.draw(size, seed), TrainOptions(seed=seed), cache)
    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(jobs, "_load_encoder", lambda *_: encoder):
        jobs.run_job(job, Path(scratch) / "model", silent)
        suggestions = suggestions_for(predictor_in(Path(scratch) / "model", cache), data_set.test)
    return quality(data_set, [suggestion.labels for suggestion in suggestions])["score"]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="*", default=["arxiv", "banking77", "clinc150", "mr", "r8"])
    flags.add_argument("--no-speed", action="store_true")
    arguments = flags.parse_args()
    files = fetch_encoder(arguments.encoder)
    encoders = {"fp32": Encoder(files, int8=False), "int8": Encoder(files)}
    if not arguments.no_speed:
        speeds(arguments, encoders)
    results, rows = Results(arguments.work / "encoding.jsonl"), []
    draws = [(200, 0), (200, 1), (200, 2), (1000, 0)]
    for name in arguments.sets:
        scores = [
            mean(results.get((name, kind, *draw), accuracy, arguments, name, *draw, encoder) for draw in draws)
            for kind, encoder in encoders.items()
        ]
        rows.append([name, *(f"{score:.2f}" for score in scores), f"{scores[1] - scores[0]:+.2f}"])
    print_table(["Mean of four draws", *encoders, "Difference"], rows)


if __name__ == "__main__":
    main()
