"""What is said of sentiment."""

from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.inference.entailment import ENTAILMENT_MEGABYTES, ENTAILMENT_MODEL
from rubricator.core.scoring.project_reader import unserved_note
from rubricator.core.scoring.sentiment_job import SentimentReport

SIGNS = {Sentiment.POSITIVE: "+", Sentiment.NEGATIVE: "−", Sentiment.NEUTRAL: "=", Sentiment.MIXED: "±"}


def with_sign(sentiment: Sentiment) -> str:
    return f"{SIGNS[sentiment]} {sentiment.capitalize()}"


def offer(unserved: str, *, is_downloaded: bool) -> str:
    download = (
        f"The model {ENTAILMENT_MODEL.partition('/')[2]} ({ENTAILMENT_MEGABYTES} MB) is downloaded from "
        "huggingface.co, once. No text of yours is sent."
    )
    how = unserved_note(unserved) or ("Its model is on this computer already." if is_downloaded else download)
    return (
        "Give each label of each document a sentiment?\n\n“The nurses were kind, but I waited four hours” is positive "
        f"about Staff and negative about Waiting. The work is done in the background.\n\n{how}"
    )


def sentiment_summary(report: SentimentReport) -> str:
    if not report.labels:
        return "No document has a label yet. Label some, or train a model, whose suggestions get a sentiment too."
    counts = ", ".join(f"{count:,} {name}" for name, count in report.sentiments.items())
    without = report.labels - report.by_people - report.by_machine
    return (
        f"The documents have {count_of(report.labels, 'label')}: {counts}. People gave {report.by_people:,} of these "
        f"sentiments, and the machine {report.by_machine:,}." + f" Still without one: {without:,}." * bool(without)
    )
