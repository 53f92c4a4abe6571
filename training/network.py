"""The reader's three networks. Each is exported as it is trained.

The encoder reads an utterance, an action or a parameter alone, so a catalog is read only once. The
two small heads then align an utterance's words with those of an action, or of its parameters.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from intent_gate.reader.inputs import STYLES, Joint, Kind, Reply, Role, State, Type

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDE, HEADS, LAYERS = 384, 12, 6
NARROW = 128
FROZEN_LAYERS = 1
ABSENT = -1e4
"""The score of padding."""
HAS_BF16 = torch.cpu._is_avx512_bf16_supported()
"""Only with these instructions is training in half precision the faster way."""


class Layer(nn.Module):
    """One layer of BERT."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDE, WIDE) for _ in range(4))
        self.up, self.down = nn.Linear(WIDE, 4 * WIDE), nn.Linear(4 * WIDE, WIDE)
        self.first, self.second = nn.LayerNorm(WIDE, 1e-12), nn.LayerNorm(WIDE, 1e-12)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            part(states).reshape(states.shape[0], -1, HEADS, WIDE // HEADS).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        weights = (query @ key.transpose(2, 3) * (WIDE // HEADS) ** -0.5 + padding).softmax(-1)
        states = self.first(states + self.out((weights @ value).transpose(1, 2).flatten(2)))
        return self.second(states + self.down(F.gelu(self.up(states))))


class Encoder(nn.Module):
    """MiniLM, and what can be said of a text without knowing the catalog."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces, self.positions = nn.Embedding(30522, WIDE), nn.Embedding(512, WIDE)
        self.norm = nn.LayerNorm(WIDE, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.narrow = nn.Sequential(nn.Linear(2 * WIDE, NARROW), nn.LayerNorm(NARROW))
        self.whole = _mlp(2 * WIDE + NARROW, 256, len(Kind) + len(Reply))
        self.style = nn.Linear(STYLES, NARROW)
        self.around = nn.Conv1d(NARROW, 64, 5, padding=2)
        self.joint = nn.Linear(64, len(Joint))

    def forward(
        self, ids: Tensor, real: Tensor, pooling: Tensor, styles: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each word's features and place, and each text's unit vector, Kind and Reply."""
        spelling = self.pieces(ids)
        states = self.norm(spelling + self.positions(torch.arange(ids.shape[1])))
        padding = (1 - real)[:, None, None, :] * ABSENT
        for depth, layer in enumerate(self.layers, 1):
            with torch.autocast("cpu", torch.bfloat16, enabled=self.training and HAS_BF16):
                states = layer(states, padding).float()
            if depth == LAYERS // 2:
                middle = states
        meaning, is_word = pooling @ states, (pooling.sum(-1) > 0).float()
        narrow = self.narrow(torch.cat([pooling @ middle, meaning], -1))
        words = torch.cat([narrow, _unit(pooling @ spelling), _unit(meaning)], -1)
        mean = _mean(states, real)
        whole = self.whole(torch.cat([mean, _mean(middle, real), _max(narrow, is_word)], -1))
        styled = (narrow + self.style(styles)) * is_word[..., None]
        joints = self.joint(F.gelu(self.around(styled.transpose(1, 2))).transpose(1, 2))
        return words, joints, _unit(mean), whole

    def start_from(self, weights: dict[str, Tensor]) -> None:
        names = {
            **{part: f"attention.self.{part}" for part in ("query", "key", "value")},
            "out": "attention.output.dense",
            "first": "attention.output.LayerNorm",
            "up": "intermediate.dense",
            "down": "output.dense",
            "second": "output.LayerNorm",
        }
        sources = {"norm": "embeddings.LayerNorm"} | {
            f"layers.{depth}.{ours}": f"encoder.layer.{depth}.{theirs}"
            for depth in range(LAYERS)
            for ours, theirs in names.items()
        }
        state = {
            f"{ours}.{part}": weights[f"{theirs}.{part}"]
            for ours, theirs in sources.items()
            for part in ("weight", "bias")
        }
        state["pieces.weight"] = weights["embeddings.word_embeddings.weight"]
        state["positions.weight"] = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self.load_state_dict(state, strict=False)
        for frozen in (self.pieces, self.positions, self.norm, self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)


class Fit(nn.Module):
    """Whether an action serves a request, from what each side's words find in the other's."""

    def __init__(self) -> None:
        super().__init__()
        self.drop = nn.Dropout(0.1)
        self.query, self.key = nn.Linear(NARROW, 32), nn.Linear(NARROW, 32)
        self.sharpness = nn.Parameter(torch.tensor([4.0, 8.0]))
        self.compare = nn.ModuleList(nn.Linear(3 * NARROW + 2, 96) for _ in range(2))
        self.weigh = nn.ModuleList(nn.Linear(NARROW, 1) for _ in range(2))
        self.judge = _mlp(4 * 96, 128, 1)

    def forward(self, said: Tensor, said_real: Tensor, action: Tensor, real: Tensor) -> Tensor:
        """One row for each pair. The result is added to what the two vectors' cosine says."""
        ours, theirs = self.drop(said[..., :NARROW]), self.drop(action[..., :NARROW])
        alike = _likeness(said, action)
        links = self.query(ours) @ self.key(theirs).transpose(1, 2) / 6 + alike @ self.sharpness
        one = self._side(0, ours, said_real, theirs, real, links, alike)
        other = self._side(
            1, theirs, real, ours, said_real, links.transpose(1, 2), alike.transpose(1, 2)
        )
        return self.judge(torch.cat([one, other], -1))[:, 0]

    def _side(
        self,
        side: int,
        words: Tensor,
        real: Tensor,
        others: Tensor,
        others_real: Tensor,
        links: Tensor,
        alike: Tensor,
    ) -> Tensor:
        found = _attend(links, others_real[:, None]) @ others
        best = _max(alike, others_real[:, None]) * 5
        compared = F.gelu(self.compare[side](torch.cat([words, found, words * found, best], -1)))
        weights = _attend(self.weigh[side](words).transpose(1, 2), real[:, None])
        return torch.cat([(weights @ compared)[:, 0], _max(compared, real)], -1)


class Block(nn.Module):
    """Lets each cell of the parameter-by-word grid see its neighbours, its row and its column."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(NARROW)
        self.near = nn.Conv1d(NARROW, NARROW, 3, padding=reach, dilation=reach)
        self.row, self.column, self.out = (nn.Linear(NARROW, NARROW) for _ in range(3))

    def forward(self, grid: Tensor, real: Tensor, present: Tensor) -> Tensor:
        cells = self.norm(grid) * real[:, None, :, None]
        near = self.near(cells.flatten(0, 1).transpose(1, 2)).transpose(1, 2).reshape(grid.shape)
        row = self.row(_max(cells, real[:, None]))[:, :, None]
        column = self.column(_max(cells.transpose(1, 2), present[:, None]))[:, None]
        return grid + self.out(F.gelu(near + row + column))


class Fill(nn.Module):
    """Where each of one action's parameters is said, in each of several utterances.

    In shapes, n counts utterances, w their words, p parameters, o options and k a text's words.
    """

    def __init__(self) -> None:
        super().__init__()
        self.drop = nn.Dropout(0.1)
        self.style = nn.Linear(STYLES, NARROW)
        self.types, self.states = nn.Embedding(len(Type), NARROW), nn.Embedding(len(State), NARROW)
        self.query, self.key = nn.Linear(NARROW, 32), nn.Linear(NARROW, 32)
        self.sharpness = nn.Parameter(torch.tensor([4.0, 8.0]))
        self.weigh = nn.Linear(NARROW, 1)
        self.parameter = _mlp(NARROW + WIDE, 256, NARROW)
        self.word, self.action = nn.Linear(NARROW, NARROW), nn.Linear(WIDE, NARROW)
        self.cell = nn.Linear(2 * NARROW + 5, NARROW)
        self.blocks = nn.ModuleList(Block(reach) for reach in (1, 2, 1))
        self.norm = nn.LayerNorm(NARROW)
        self.scores = nn.Linear(NARROW, 4)
        self.other_roles = _mlp(2 * NARROW, 128, len(Role))
        self.option = _mlp(3 * NARROW + 4, 128, 1)
        self.no_option = nn.Linear(NARROW, 1)
        for embedding in (self.types, self.states):
            nn.init.normal_(embedding.weight, std=0.2)

    def forward(
        self,
        said: Tensor,  # n w
        real: Tensor,
        styles: Tensor,
        action: Tensor,  # its unit vector
        parameters: Tensor,  # p k
        parameters_real: Tensor,
        types: Tensor,  # p
        states: Tensor,  # n p
        present: Tensor,  # n p
        options: Tensor,  # o k
        options_real: Tensor,
        owners: Tensor,  # p o
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The scores of spans (n p w 3), roles (n w 3+p), options (n o) and no option (n p)."""
        words = self.drop(said[..., :NARROW]) + self.style(styles)
        described = self.drop(parameters[..., :NARROW])
        weights = _attend(self.weigh(described).transpose(1, 2), parameters_real[:, None])
        summary = (weights @ parameters)[:, 0]
        meaning = _unit(summary[:, -WIDE:])
        parameter = self.parameter(torch.cat([summary[:, :NARROW], meaning * 10], -1))
        parameter = (parameter + self.types(types) + self.states(states))[:, :, None]

        alike = _likeness_to_each(said, parameters)
        links = torch.einsum("nwd,pkd->npwk", self.query(words), self.key(described)) / 6
        found = _attend(links + alike @ self.sharpness, parameters_real[:, None]) @ described
        to_options = _likeness_to_each(said, options)
        matches = _max(to_options, options_real[:, None])  # n o w 2
        owned = (matches[:, None] * owners[:, :, None, None]).amax(2)
        gist = torch.einsum("nwd,pd->npw", said[..., -WIDE:], meaning)[..., None]
        hints = torch.cat([_max(alike, parameters_real[:, None]), owned, gist], -1) * 5
        context = self.word(words) + self.action(action * 5)
        pairs = [words[:, None] * parameter, words[:, None] * found, hints]
        grid = self.cell(torch.cat(pairs, -1)) + context[:, None] + parameter
        for block in self.blocks:
            grid = block(grid, real, present)
        grid = self.norm(grid)

        scores = self.scores(grid)
        claimed = _max(grid.transpose(1, 2), present[:, None])
        own = (scores[..., 3] + (1 - present[..., None]) * ABSENT).transpose(1, 2)
        roles = torch.cat([self.other_roles(torch.cat([claimed, context], -1)), own], -1)

        focus = owners.T @ _attend(scores[..., 3], real[:, None])  # n o w
        heard = focus @ words + owners.T @ _max(grid, real[:, None])
        option = _mean(options[..., :NARROW], options_real).expand_as(heard)
        covered = _mean(_max(to_options.transpose(2, 3), real[:, None, None]), options_real)
        matched = torch.cat([(focus[..., None] * matches).sum(2), covered], -1) * 5
        chosen = self.option(torch.cat([heard, option, heard * option, matched], -1))[..., 0]
        unchosen = self.no_option(_max(grid, real[:, None]))[..., 0]
        return scores[..., :3], roles, chosen + matched.mean(-1), unchosen


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.fit, self.fill = Encoder(), Fit(), Fill()


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def _halves(words: Tensor) -> tuple[Tensor, Tensor]:
    return words[..., NARROW : NARROW + WIDE].detach(), words[..., NARROW + WIDE :]


def _likeness(ours: Tensor, theirs: Tensor) -> Tensor:
    """The cosines of two texts' words, by spelling and by meaning in context."""
    pairs = zip(_halves(ours), _halves(theirs), strict=True)
    return torch.stack([a @ b.transpose(1, 2) for a, b in pairs], -1)


def _likeness_to_each(said: Tensor, texts: Tensor) -> Tensor:
    pairs = zip(_halves(said), _halves(texts), strict=True)
    return torch.stack([torch.einsum("nwd,pkd->npwk", a, b) for a, b in pairs], -1)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * torch.rsqrt((vectors * vectors).sum(-1, keepdim=True) + 1e-8)


def _attend(scores: Tensor, real: Tensor) -> Tensor:
    return (scores + (1 - real) * ABSENT).softmax(-1)


def _mean(rows: Tensor, real: Tensor) -> Tensor:
    return (rows * real[..., None]).sum(-2) / real.sum(-1, keepdim=True)


def _max(rows: Tensor, real: Tensor) -> Tensor:
    return (rows + (1 - real[..., None]) * ABSENT).max(-2).values
