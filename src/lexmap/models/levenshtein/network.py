"""One decoder with three heads. A draft is `<s>`, tokens and `</s>`; `<unk>` is a placeholder."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexmap.models.abilities import EditNetwork, Ids
from lexmap.models.layers import EncoderDecoder, key_mask, linear
from lexmap.models.levenshtein.settings import LevenshteinArchitecture
from lexmap.models.tensors import index_tensor, source_tensor, target_tensor
from lexmap.text.vocabulary import PAD, UNK, Vocabulary

# To score an output, every so-manyth token is hidden at once.
_STRIDE = 4


class Levenshtein(EncoderDecoder, EditNetwork):
    settings: LevenshteinArchitecture

    def __init__(
        self, settings: LevenshteinArchitecture, source_tokens: int, target_tokens: int
    ) -> None:
        super().__init__(settings, source_tokens, target_tokens)
        self.deletion = linear(settings.width, 1)
        self.insertion = linear(2 * settings.width, settings.max_insertion + 1)

    def forward(self, source: Tensor, memory: Tensor, draft: Tensor) -> Tensor:
        """[B, T, D]: each token's state, given the whole draft."""
        x = self.decoder.embed(draft)
        return self.decoder(x, key_mask(draft), False, memory, key_mask(source))

    def deletion_odds(self, states: Tensor) -> Tensor:
        """[B, T]: the log-odds that each token should go."""
        return self.deletion(states)[..., 0].float()

    def insertion_logprobs(self, states: Tensor) -> Tensor:
        """[B, T - 1, max_insertion + 1]: how many tokens are missing after each."""
        neighbours = torch.cat([states[:, :-1], states[:, 1:]], 2)
        return self.insertion(neighbours).log_softmax(2, dtype=torch.float32)

    def editor(self, sources: Sequence[Ids]) -> "CachedEditor":
        return CachedEditor(self, source_tensor(sources, self.device))

    def logprobs_of(
        self, vocabulary: Vocabulary, source: Ids, targets: Sequence[Ids]
    ) -> list[float]:
        return self.editor([source]).scores([0] * len(targets), targets)


class CachedEditor:
    """An `Editor` that encodes its sources once."""

    def __init__(self, model: Levenshtein, source: Tensor) -> None:
        self._model, self._source, self._memory = model, source, model.encode(source)

    def _states(self, rows: Sequence[int], draft: Tensor) -> Tensor:
        own = index_tensor(rows, draft.device)
        return self._model(self._source[own], self._memory[own], draft)

    def _ask(
        self, head: Callable[[Tensor], Tensor], rows: Sequence[int], drafts: Sequence[Ids]
    ) -> NDArray[np.float32]:
        return head(self._states(rows, target_tensor(drafts, self._model.device))).cpu().numpy()

    def deletions(self, rows: Sequence[int], drafts: Sequence[Ids]) -> NDArray[np.float32]:
        return self._ask(self._model.deletion_odds, rows, drafts)[:, 1:-1]

    def insertions(self, rows: Sequence[int], drafts: Sequence[Ids]) -> NDArray[np.float32]:
        return self._ask(self._model.insertion_logprobs, rows, drafts)

    def words(
        self, rows: Sequence[int], drafts: Sequence[Ids], barred: NDArray[np.bool_]
    ) -> NDArray[np.int64]:
        draft = target_tensor(drafts, self._model.device)
        empty = draft == UNK
        logprobs = self._model.word_logprobs(self._states(rows, draft)[empty])
        left_out = torch.as_tensor(barred, device=draft.device)[empty.nonzero()[:, 0]]
        filled = draft.masked_scatter(empty, logprobs.masked_fill_(left_out, -torch.inf).argmax(1))
        return filled[:, 1:-1].cpu().numpy()

    def scores(self, rows: Sequence[int], drafts: Sequence[Ids]) -> list[float]:
        draft = target_tensor(drafts, self._model.device)
        places = torch.arange(draft.shape[1], device=draft.device)
        inner = (places > 0) & (places < (draft != PAD).sum(1, keepdim=True) - 1)
        logprobs = torch.zeros_like(draft, dtype=torch.float32)
        for turn in range(_STRIDE):
            hidden = inner & (places % _STRIDE == turn)
            states = self._states(rows, draft.masked_fill(hidden, UNK))[hidden]
            own = self._model.word_logprobs(states).gather(1, draft[hidden][:, None])
            logprobs[hidden] = own[:, 0]
        return logprobs.sum(1).tolist()
