"""A SKOS or SKOS-XL vocabulary, as Turtle or RDF/XML."""

import logging
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rubricator.core.domain.labels import LabelPath, path_key
from rubricator.core.formats.cells import path_of
from rubricator.core.util.errors import RubricatorError

SYNTAXES = {".ttl": "turtle", ".n3": "turtle", ".nt": "turtle", ".rdf": "xml", ".owl": "xml", ".skos": "xml"}


def read(content: bytes | str, syntax: str, language: str | None) -> Iterator[tuple[LabelPath, str]]:
    """A concept with several broader ones goes under the first by name. Names are in English, unless told."""
    from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it remarks on every odd address or date
    with warnings.catch_warnings(action="ignore"):
        graph = Graph().parse(data=content, format=syntax)
    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    for concept, name in list(graph.subject_objects(extended.prefLabel / extended.literalForm)):
        graph.add((concept, SKOS.prefLabel, name))
    concepts = {
        concept
        for concept in graph.subjects(RDF.type, SKOS.Concept)
        if str(graph.value(concept, OWL.deprecated)).lower() not in ("true", "1")
        and (concept, RDF.type, SKOS.Collection) not in graph
    }
    languages = Counter(_language(name) for concept in concepts for name in graph.objects(concept, SKOS.prefLabel))
    if language and language.lower() not in languages:
        raise RubricatorError(
            f"No concept has a name in '{language}'. The languages are {', '.join(filter(None, languages))}."
        )
    preferred = list(dict.fromkeys([(language or "en").lower(), "", *(each for each, _ in languages.most_common())]))

    def worded(concept: Any, *properties: Any) -> str:
        def rank(value: Any) -> tuple[int, str]:
            return (preferred.index(_language(value)) if _language(value) in preferred else len(preferred)), str(value)

        values = [value for each in properties for value in graph.objects(concept, each) if hasattr(value, "language")]
        return str(min(values, key=rank, default=""))

    def identifier(concept: Any) -> str:
        return str(concept).rstrip("/").replace("#", "/").rpartition("/")[2]

    names = {
        each: (worded(each, SKOS.prefLabel) or worded(each, RDFS.label)).strip() or identifier(each)
        for each in concepts
    }
    ordered = sorted(concepts, key=lambda concept: (names[concept], str(concept)))
    places = {concept: place for place, concept in enumerate(ordered)}
    children: dict[Any, list[Any]] = {}
    for concept in ordered:
        named = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        broader = (named & concepts) - {concept}
        children.setdefault(min(broader, key=places.__getitem__, default=None), []).append(concept)

    seen, taken = set(), set()

    def walk(concept: Any, above: LabelPath) -> Iterator[tuple[LabelPath, str]]:
        if concept not in seen:
            seen.add(concept)
            path = path_of([*above, names[concept]])
            if path_key(path) in taken:  # two concepts, so two labels
                path = path_of([*above, f"{names[concept]} ({identifier(concept)})"])
            taken.add(path_key(path))
            yield path, worded(concept, SKOS.definition, SKOS.definition / RDF.value) or worded(concept, SKOS.scopeNote)
            for child in children.get(concept, ()):
                yield from walk(child, path)

    for concept in (*children.get(None, ()), *ordered):  # what no root leads to is in a cycle
        yield from walk(concept, ())


def _language(value: Any) -> str:
    return (getattr(value, "language", None) or "").lower().partition("-")[0]
