"""Fitting the linear part of a head, under a Gaussian prior that is centred on the labels' prototypes.

A few examples therefore move a label a little and many move it far, and a label with no example stays where its name
put it. A fit that learns on from a base model is centred on that model's logits instead.

Shapes: N examples, L labels, D width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from rubricator.trainer.clause_attention import ViewFit
from rubricator.trainer.features import Features
from rubricator.trainer.linear import BagOfTokens, LinearWeights
from rubricator.trainer.sparse import SparseRows
from rubricator.trainer.targets import Targets
from rubricator.trainer.taught_words import TaughtWords

ITERATIONS = 40
_SETTLED = 1e-3  # a smaller step ends a fit
NAME_SCALE = 13.0  # logits for a cosine of 1
_EVIDENCE_BONUS = 1.75  # logits for a taught word
# Standard deviations of the prior.
_NAME_SCALE_SPREAD = 1.0
_BONUS_SPREAD = 0.3  # of its logarithm
_BIAS_SPREAD = 2.5
_CONTEXT_SPREAD = 7.0
_MOST_FOR_THE_DUAL = 1500  # examples; up to here a weight for each example is quicker than one for each token


@dataclass(frozen=True)
class Hyperparameters:
    smoothed: bool  # it reads the smoothed summary in place of the plain one
    hinge: bool  # each label is fitted against all others with a margin, as in an SVM
    vector_spread: float
    token_spread: float
    base_spread: float = 0.0  # if not zero, it corrects a base model, whose labels get this share of the spreads
    view: int | None = None  # it reads that view in place of the summary


@dataclass(frozen=True)
class ViewStart:
    prototypes: Tensor  # [L, D]
    phrases: Tensor  # [taught phrases, D]


@dataclass(frozen=True)
class Offset:
    logits: Tensor  # [N, L]: the base model's
    is_settled: Tensor  # [L]: the base model was trained on that label


class LinearProblem:
    """Some examples, laid out once for fits under several settings."""

    def __init__(
        self,
        prototypes: Tensor,
        features: Features,
        targets: Targets,
        taught: TaughtWords | None,
        device: torch.device,
        offset: Offset | None = None,
        views: Sequence[ViewStart] = (),
    ) -> None:
        self._views = views
        self._named, self._features, self._taught = NAME_SCALE * prototypes.to(device), features, taught
        self._targets, self._device, self._offset = targets.to(device), device, offset
        (rows, ids), values = features.tf_idf.indices(), features.tf_idf.values()
        self._token_ids, columns = ids.unique(return_inverse=True)
        self._tf_idf = SparseRows(rows, columns, values, len(targets), len(self._token_ids), device)
        evidence = taught.signs.clamp(min=0) if taught else torch.zeros(0, len(prototypes))
        self._evidence = (features.phrases[:, : len(evidence)] @ evidence).to(device)  # [N, L]

    def fit(self, setting: Hyperparameters, on_loss: Callable[[float], None]) -> LinearWeights:
        targets, features, device = self._targets, self._features, self._device
        summaries = (features.smoothed if setting.smoothed else features.summaries).to(device)
        named, by_clause = self._named, None
        if setting.view is not None:
            view, named = (
                features.views[setting.view].to(device),
                NAME_SCALE * self._views[setting.view].prototypes.to(device),
            )
            summaries, by_clause = view.whole, view if len(view.clauses) else None
        labels, width = named.shape
        # A score that attends to clauses is not linear in the labels' vectors, so those are unknowns of their own.
        attending = summaries.new_zeros(labels, width if by_clause else 0)
        context = summaries[:, :0] if features.context is None else features.context.to(device)
        columns = [summaries[:, : 0 if by_clause else width], summaries.new_ones(len(targets), 1), context]
        column_spreads = (setting.vector_spread, _BIAS_SPREAD, _CONTEXT_SPREAD)
        dense = torch.cat([spread * each for spread, each in zip(column_spreads, columns, strict=True)], 1)
        usual_logit, shift_spread = targets.base_logit(hinge=setting.hinge), 1.0
        offset, spreads = summaries.new_zeros(()), summaries.new_ones(labels)
        if self._offset and setting.base_spread:
            named, usual_logit, shift_spread = 0 * named, 0.0, setting.base_spread
            offset = self._offset.logits.to(device)
            spreads[self._offset.is_settled] = setting.base_spread
        by_name = summaries @ named.T

        def prior_mean(scalars: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            scale, shift, bonus = scalars.unbind()
            shift = usual_logit + shift_spread * shift
            return 1 + _NAME_SCALE_SPREAD * scale, shift, _EVIDENCE_BONUS * (_BONUS_SPREAD * bonus).exp()

        def loss(correction: Tensor, scalars: Tensor) -> Tensor:
            scale, shift, bonus = prior_mean(scalars)
            read = by_clause.scores(scale * named + setting.vector_spread * attending) if by_clause else scale * by_name
            logits = spreads * correction + read + shift + bonus * self._evidence + offset
            return targets.hinge_loss(logits) if setting.hinge else targets.loss(logits)

        scalars, of_dense, of_tokens = self._solve(
            dense, setting.token_spread, loss, [attending] if by_clause else [], on_loss
        )
        scale, shift, bonus = prior_mean(scalars)
        of_summary, of_bias, of_context = (spreads * of_dense).split([each.shape[1] for each in columns])
        vectors = (scale * named + setting.vector_spread * (attending.detach() if by_clause else of_summary.T)).cpu()
        bias, tokens = (shift + _BIAS_SPREAD * of_bias[0]).cpu(), setting.token_spread * (spreads * of_tokens).cpu()
        phrases, none = torch.zeros(0, labels), torch.zeros(self._named.shape)
        if self._taught:
            bag = BagOfTokens(self._token_ids, tokens, features.tf_idf.shape[1])
            as_texts = self._taught.directions if setting.view is None else self._views[setting.view].phrases
            phrases = self._taught.weights(bonus.cpu(), as_texts @ vectors.T, bag.weights_of)
        own, views = (vectors, ()) if setting.view is None else (none, (ViewFit(setting.view, vectors),))
        plain, smoothed = (none, own) if setting.smoothed else (own, none)
        in_context = None if features.context is None else _CONTEXT_SPREAD * of_context.cpu()
        return LinearWeights(plain, smoothed, bias, phrases, tokens, self._token_ids, views, in_context)

    def _solve(
        self,
        dense: Tensor,
        token_spread: float,
        loss: Callable[[Tensor, Tensor], Tensor],
        others: list[Tensor],
        on_loss: Callable[[float], None],
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The scalars, and the weights of the dense columns and of the tokens, all in units of their prior's spread.

        It also moves the `others` unknowns that the loss reads.
        """
        examples, labels = self._targets.yes.shape
        scalars = dense.new_zeros(3)
        if not 0 < examples <= _MOST_FOR_THE_DUAL:
            of_dense, of_tokens = (dense.new_zeros(size, labels) for size in (dense.shape[1], len(self._token_ids)))
            if examples:
                _minimise(
                    lambda: loss(dense @ of_dense + token_spread * (self._tf_idf @ of_tokens), scalars),
                    [scalars, of_dense, of_tokens, *others],
                    lambda total: on_loss(total / examples),
                )
            return scalars.detach(), of_dense.detach(), of_tokens.detach()
        # The best weights lie in the span of the examples, so a factor of their products stands in for the features.
        products = dense @ dense.T + token_spread**2 * self._token_products
        products.diagonal().add_(0.05)  # copies of a text would make it singular
        factor, unknown = torch.linalg.cholesky(products), dense.new_zeros(examples, labels)
        _minimise(
            lambda: loss(factor @ unknown, scalars),
            [scalars, unknown, *others],
            lambda total: on_loss(total / examples),
        )
        dual = torch.linalg.solve_triangular(factor.T, unknown.detach(), upper=True)
        return scalars.detach(), dense.T @ dual, token_spread * self._tf_idf.times(dual, transposed=True)

    @cached_property
    def _token_products(self) -> Tensor:
        """[N, N]."""
        identity = torch.eye(len(self._targets), device=self._device)
        columns = (self._tf_idf.times(some, transposed=True) for some in identity.split(128, dim=1))
        return torch.cat([self._tf_idf.times(some, transposed=False) for some in columns], dim=1)


def _minimise(loss: Callable[[], Tensor], unknowns: list[Tensor], on_loss: Callable[[float], None]) -> None:
    """The loss, under a standard normal prior on the unknowns."""
    optimiser = torch.optim.LBFGS(
        [each.requires_grad_() for each in unknowns],
        max_iter=ITERATIONS,
        history_size=6,
        tolerance_change=_SETTLED,
        line_search_fn="strong_wolfe",
    )
    lowest = torch.inf

    def objective() -> Tensor:
        nonlocal lowest
        optimiser.zero_grad()
        total: Tensor = (fitted := loss()) + sum(each.square().sum() for each in unknowns) / 2
        total.backward()
        if total < lowest:  # the line search also tries steps that it then rejects
            lowest = total.item()
            on_loss(fitted.item())
        return total

    optimiser.step(objective)
