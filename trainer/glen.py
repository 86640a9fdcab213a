"""GLEN over frozen token states. Equation numbers are the paper's; docs/models.md lists the departures.

Shapes: B texts, T tokens, L labels, K categories, S statement tokens, D width, R rank.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rubricator.trainer.layers import ATTENDED_LENGTH, Reading
from rubricator.trainer.statements import Statements

U = 0.5
LOCAL_RANK = 4


class Glen(nn.Module):
    statement_states: Tensor
    statement_focus: Tensor
    category: Tensor

    def __init__(self, statements: Statements, start: Tensor, base_logit: float) -> None:
        """The label vectors begin as `start`, [L, D]."""
        super().__init__()
        (labels, width), categories = start.shape, int(statements.category.max()) + 1
        self.register_buffer("statement_states", statements.states)
        self.register_buffer("statement_focus", statements.focus)
        self.register_buffer("category", statements.category)
        # The frozen encoder is the global extractor. A category's local one is h + up(down(h)), and starts as h.
        self.local_down = nn.Parameter(torch.randn(categories, LOCAL_RANK, width) / width**0.5)
        self.local_up = nn.Parameter(torch.zeros(categories, LOCAL_RANK, width))
        self.gate = nn.Parameter(torch.zeros(categories))
        self.self_attention = nn.Parameter(torch.zeros(width))  # W_sa
        self.readout = nn.Parameter(start.clone())  # W_t, with a row for each label
        self.bias = nn.Parameter(torch.full([labels], base_logit))
        self.label_offset = nn.Parameter(torch.zeros_like(start))
        with torch.no_grad():
            self.label_offset.copy_(start - self.label_vectors())

    def local_share(self) -> Tensor:
        """1 - alpha for each label's category, [L, 1]."""
        return 1 - torch.sigmoid(self.gate)[self.category, None]

    def mix(self, vectors: Tensor) -> Tensor:
        """(5, 6): alpha h^g + (1 - alpha) h^A, for each label's own vectors [L, any, D]."""
        down, up = self._local_extractors()
        return vectors + vectors @ down.transpose(1, 2) @ (self.local_share()[:, None] * up)

    def label_vectors(self) -> Tensor:
        """c^l, [L, D]. The mix is linear, so it is applied to the query and to the sum instead of to every token."""
        query = self._mixed_query(self.self_attention.expand(len(self.category), -1), self.local_share())
        weights = torch.softmax(
            (self.statement_states @ query[..., None])[..., 0] + self.statement_focus, dim=-1
        )  # (7, 8)
        return self.mix(weights[:, None, :] @ self.statement_states)[:, 0] + self.label_offset  # (1, 9)

    def forward(self, text: Reading) -> tuple[Tensor, Tensor]:
        """Logits [B, L] and attention [B, L, T]."""
        labels = self.label_vectors()
        attention, attended = self._attend(text, labels, self.local_share())
        attended = self.mix(attended.transpose(0, 1))  # (12), [L, B, D]
        y_t = (attended @ self.readout[..., None])[..., 0] / attended.norm(dim=-1).clamp(min=1e-6)  # (13)
        y_c = text.summary @ labels.T  # (14)
        return ATTENDED_LENGTH * y_t.T + self.bias + U * y_c, attention  # (15), before the sigmoid

    def details(self, text: Reading) -> dict[str, Tensor]:
        """Where each extractor would attend alone, [B, L, T]."""
        labels, shares = self.label_vectors(), {"global_attention": 0.0, "local_attention": 1.0}
        return {name: self._attend(text, labels, share)[0] for name, share in shares.items()}

    def _local_extractors(self) -> tuple[Tensor, Tensor]:
        """Each label's, [L, R, D]. The gradient of plain indexing is several times slower."""
        return self.local_down.index_select(0, self.category), self.local_up.index_select(0, self.category)

    def _attend(self, text: Reading, labels: Tensor, local_share: Tensor | float) -> tuple[Tensor, Tensor]:
        return text.attend(text.match(self._mixed_query(normalize(labels, dim=-1), local_share)[:, None]))  # (10, 11)

    def _mixed_query(self, queries: Tensor, local_share: Tensor | float) -> Tensor:
        """[L, D]. Its product with a state is that of each label's query with the state's mix."""
        down, up = self._local_extractors()
        return queries + local_share * (queries[:, None, :] @ up.transpose(1, 2) @ down)[:, 0]
