"""The Directed Acyclic Transformer (Huang et al. 2022). S is the number of vertices."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor

from lexmap.lattice.graph import Lattice
from lexmap.models.abilities import Ids, LatticeNetwork
from lexmap.models.dat.emissions import emissions, emissions_and_top
from lexmap.models.dat.fuzzy import fuzzy_precision
from lexmap.models.dat.links import LinkPredictor
from lexmap.models.dat.paths import best_paths, path_logprobs
from lexmap.models.dat.settings import DatArchitecture
from lexmap.models.device_lattice import DeviceLattice
from lexmap.models.layers import EncoderDecoder, key_mask
from lexmap.models.routes import like_gpu
from lexmap.models.tensors import index_tensor, source_tensor
from lexmap.text.vocabulary import BOS, EOS, PAD, UNK, Vocabulary


class DAT(EncoderDecoder, LatticeNetwork):
    settings: DatArchitecture

    def __init__(self, settings: DatArchitecture, source_tokens: int, target_tokens: int) -> None:
        super().__init__(settings, source_tokens, target_tokens)
        self.links = LinkPredictor(settings)

    def graph_sizes(self, source_lengths: Tensor) -> Tensor:
        """The number of vertices for sources of so many pieces."""
        return self.settings.vertices(source_lengths).clamp(3, self.settings.max_target_length)

    def padded(self, sizes: Tensor) -> Tensor:
        """The vertices that graphs take in training. A GPU's kernels want a multiple of 8."""
        multiple = 8 if like_gpu(self.device) else 1
        return (sizes + -sizes % multiple).clamp(max=self.settings.max_target_length)

    def forward(self, source: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """The graph: its vertices' states [B, S, D], for `word_logprobs`, and its links."""
        return self._graph(source, self.encode(source), _blank(sizes, int(sizes.max())), sizes)

    def vertices(self, pieces: int) -> int:
        return int(self.settings.vertices(pieces))

    def links_for(self, pieces: int) -> int:
        return self.settings.link_heads * self.vertices(pieces) ** 2

    def lattices(
        self, vocabulary: Vocabulary, sources: Sequence[Ids], sizes: Sequence[int]
    ) -> list[Callable[[], Lattice]]:
        with torch.inference_mode():
            batch = source_tensor(sources, self.device), index_tensor(sizes, self.device)
            states, on_device = self(*batch)
            links = on_device.cpu().numpy()

        kind = self.device.type
        precision = torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind)

        def maker(b: int, size: int) -> Callable[[], Lattice]:
            def words() -> Tensor:
                """A search may ask from another thread, which autocast does not reach."""
                if states.is_cuda:  # cuBLAS warns if it is a thread's first call to CUDA.
                    torch.cuda.current_stream(states.device).query()
                with torch.inference_mode(), torch.autocast(kind, *precision):
                    return self.word_logprobs(states[b, :size])

            if like_gpu(self.device):
                return cache(lambda: DeviceLattice(vocabulary, words, links[b, :size, :size]))
            return lambda: Lattice(vocabulary, words().numpy(), links[b, :size, :size])

        return [maker(b, size) for b, size in enumerate(sizes)]

    def loss(
        self, source: Tensor, target: Tensor, glancing: float = 0.0, fuzzy: float = 0.0
    ) -> Tensor:
        """[B]: -log P(y) / T, but for the share `fuzzy`, which is 1 - the fuzzy precision.

        Every target must fit in its graph.
        """
        sizes = self.graph_sizes((source != PAD).sum(1) - 1)
        lengths = (target != PAD).sum(1)
        # From the batch's shape, as to ask `sizes` would mean waiting for the device.
        widest = int(self.padded(self.graph_sizes(torch.tensor(source.shape[1] - 1))))
        memory, inputs = self.encode(source), _blank(sizes, widest)
        if glancing:
            inputs, ruled_out = self._glance(source, memory, inputs, sizes, target, glancing)
        states, links = self._graph(source, memory, inputs, sizes)
        words = emissions(states, self.output.weight, target)
        missed = 1 - fuzzy_precision(words, links, target) if fuzzy else None
        if missed is not None and fuzzy == 1:
            return missed
        if glancing:  # A revealed token is given, so the model gets no credit for copying it.
            words = words.masked_fill(ruled_out.any(2, keepdim=True), 0)
            words = words.masked_fill(ruled_out, -torch.inf)
        exact = -path_logprobs(words, links, lengths, sizes) / lengths
        return exact if missed is None else exact.lerp(missed, fuzzy)

    def _graph(
        self, source: Tensor, memory: Tensor, inputs: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor]:
        x = self.decoder.embed(inputs)
        if self.settings.copy_source:
            # Each vertex starts from the encoder state at the same relative position.
            lengths = (source != PAD).sum(1, keepdim=True)
            vertices = torch.arange(inputs.shape[1], device=inputs.device)
            nearest = (vertices * lengths // sizes[:, None]).minimum(lengths - 1)
            x = x + memory.gather(1, nearest[..., None].expand_as(x))
        states = self.decoder(x, key_mask(inputs), False, memory, key_mask(source))
        return states, self.links(states, sizes)

    @torch.no_grad()
    def _glance(
        self,
        source: Tensor,
        memory: Tensor,
        blank: Tensor,
        sizes: Tensor,
        target: Tensor,
        rate: float,
    ) -> tuple[Tensor, Tensor]:
        """Reveal some of the target, more of it the more the model gets wrong.

        Returns the decoder's input [B, S], and where each token may not stand [B, T, S], which
        ties a revealed token to its vertex.
        """
        real = target != PAD
        lengths = real.sum(1)
        draws = torch.rand(target.shape, device=target.device)
        device = source.device.type
        with (
            # The second pass drops out the same units, so it makes the errors that were counted.
            torch.random.fork_rng([source.device] if source.is_cuda else []),
            # Autocast would keep these casts of the weights, without gradients, for that pass.
            torch.autocast(
                device, torch.get_autocast_dtype(device), torch.is_autocast_enabled(device), False
            ),
        ):
            states, links = self._graph(source, memory, blank, sizes)
            words, is_top = emissions_and_top(states, self.output.weight, target)
        path = best_paths(words, links, lengths, sizes)  # [B, T]
        correct = (is_top.gather(2, path[..., None])[..., 0] & real).sum(1)
        counts = (rate * (lengths - correct) + 0.5).long()
        ranks = draws.masked_fill(~real, 2).argsort(1).argsort(1)
        revealed = ranks < counts[:, None]

        on_path = path[..., None] == torch.arange(blank.shape[1], device=blank.device)
        shown = on_path & revealed[..., None]  # [B, T, S]
        inputs = torch.where(shown.any(1), (shown * target[..., None]).sum(1), blank)
        return inputs, revealed[..., None] & ~on_path


def _blank(sizes: Tensor, widest: int) -> Tensor:
    """[B, S]: `<s>`, then `<unk>` at every inner vertex, then `</s>` and padding."""
    vertices, last = torch.arange(widest, device=sizes.device), sizes[:, None] - 1
    ids = torch.where(vertices < last, UNK, torch.where(vertices == last, EOS, PAD))
    ids[:, 0] = BOS
    return ids
