"""What edits changed, so that each screen refreshes only what it must."""

from dataclasses import dataclass

MOST_LISTED = 100  # documents


@dataclass(frozen=True)
class ChangeSet:
    questions: bool = False  # which there are, or their names
    labels: bool = False
    documents: frozenset[int] = frozenset()  # whose answers, marks or columns changed, or that were deleted
    many_documents: bool = False  # besides those: any may have changed or gone
    added_documents: bool = False
    models: bool = False  # their history, or which one is active
    sentiments: bool = False  # people's; their documents are not listed
    settings: bool = False
    context: bool = False  # which columns are context
    outside: bool = False  # another program wrote to the project; only comparing can tell what it changed

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __or__(self, other: "ChangeSet") -> "ChangeSet":
        both = {name: value | getattr(other, name) for name, value in vars(self).items()}
        if len(both["documents"]) > MOST_LISTED:
            both |= {"documents": frozenset(), "many_documents": True}
        return ChangeSet(**both)

    def touches(self, document_id: int) -> bool:
        return self.many_documents or document_id in self.documents
