import shutil

from corpus import add, ids_of, messages

from rubricator.core.evaluation.explaining import top_words
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.training.retrain import retrain


def test_a_labels_words_are_found_within_the_limit_of_the_cache(project, trainer):
    add(project, messages(20))
    predictor = load_predictor(project.models_folder / retrain(project, trainer).id)
    shutil.rmtree(project.cache_folder)
    project.set_setting("cache_limit", 0)
    assert top_words(project, predictor, min(ids_of(project, "Billing/Refund")), 5)
    assert not [path for path in project.cache_folder.rglob("*") if path.is_file()]
