"""The encoder: pretrained layers that read one sentence, joined part-way up by a few vectors of its context."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from tamis._detect.model.context import CONTEXT_WIDTH, LONGEST_WINDOW, OUTPUTS

WIDTH, HEADS, POSITIONS = 384, 12, LONGEST_WINDOW + 2
CONTEXT_TOKENS = 2
ROW = 72


def quick_arithmetic() -> torch.autocast:
    """bfloat16, where the processor has it; emulated, it is slower than full precision."""
    capabilities = torch.cpu.get_capabilities()
    return torch.autocast("cpu", enabled=any(has for name, has in capabilities.items() if "bf16" in name))


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        names = {
            "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "out": ["attention.output.dense"], "norm1": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"], "down": ["output.dense"], "norm2": ["output.LayerNorm"],
        }  # fmt: skip
        self.load_state_dict(
            {
                f"{own}.{kind}": torch.cat([weights[f"{prefix}.{name}.{kind}"] for name in theirs])
                for own, theirs in names.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, HEADS, WIDTH // HEADS)).permute(2, 0, 3, 1, 4).unbind()
        scores = (query * (WIDTH // HEADS) ** -0.5) @ key.transpose(-1, -2)  # the fused kernel is slow in bfloat16
        attended = (scores if mask is None else scores + mask).softmax(-1) @ value
        x = self.norm1(x + self.out(attended.transpose(1, 2).flatten(2)))
        return self.norm2(x + self.down(functional.gelu(self.up(x))))


class Pretrained(nn.Module):
    """The pretrained encoder's lower layers, over a pruned table whose rows 1 and 2 open and close a sentence."""

    def __init__(self, folder: Path, rows: list[int], depth: int) -> None:
        super().__init__()
        weights = load_file(folder / "model.safetensors")
        table = weights["embeddings.word_embeddings.weight"][rows]
        # In bytes from the start, so that training sees the table that ships.
        self.register_buffer("scales", table.abs().amax(1, keepdim=True) / 127, persistent=False)
        self.register_buffer("table", (table / self.scales).round().to(torch.int8), persistent=False)
        positions = weights["embeddings.position_embeddings.weight"][:POSITIONS]
        self.register_buffer("positions", positions + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{index}") for index in range(depth))

    def embed(self, ids: Tensor) -> Tensor:
        return self.table[ids].float() * self.scales[ids] + self.positions[: ids.shape[1]]

    def forward(self, ids: Tensor) -> Tensor:
        """Sentence vectors, for sentences of one length."""
        x = self.norm(self.embed(ids))
        for layer in self.layers:
            x = layer(x, None)
        return x.mean(1)


class Encoder(nn.Module):
    """The lower layers stay as they were trained, which keeps the languages aligned and lets their output be reused."""

    def __init__(self, folder: Path, rows: list[int], frozen: int = 2, depth: int = 6) -> None:
        super().__init__()
        self.base, self.frozen = Pretrained(folder, rows, depth), frozen
        self.base.requires_grad_(False).layers[frozen:].requires_grad_(True)
        self.surroundings = nn.Sequential(nn.Linear(CONTEXT_WIDTH, 128), nn.GELU(), nn.Dropout(0.1))
        self.as_tokens = nn.Sequential(nn.Linear(128, CONTEXT_TOKENS * WIDTH), nn.Unflatten(-1, (-1, WIDTH)))
        self.head = nn.Sequential(nn.Linear(WIDTH + 128, 256), nn.GELU(), nn.Dropout(0.1), nn.Linear(256, len(OUTPUTS)))

    def lower(self, ids: Tensor) -> Tensor:
        x = self.base.norm(self.base.embed(ids))
        for layer in self.base.layers[: self.frozen]:
            x = layer(x, None)
        return x

    def upper(self, x: Tensor, mask: Tensor | None) -> Tensor:
        for layer in self.base.layers[self.frozen :]:
            x = layer(x, mask)
        return x

    def forward(self, ids: Tensor, context: Tensor) -> Tensor:
        """One sentence, as the product runs it."""
        around = self.surroundings(context)
        x = self.upper(torch.cat([self.as_tokens(around), self.lower(ids)], 1), None)
        return self.head(torch.cat([x.mean(1), around], 1))

    def packed(self, lowers: list[Tensor], contexts: Tensor) -> Tensor:
        """Many sentences, from their lower layers' output, laid end to end in rows so that little is padding."""
        lengths = [CONTEXT_TOKENS + len(lower) for lower in lowers]
        used: list[int] = []
        starts = [0] * len(lengths)
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            row = next((row for row, taken in enumerate(used) if taken + lengths[index] <= ROW), len(used))
            used += [0] * (row == len(used))
            starts[index] = row * ROW + used[row]
            used[row] += lengths[index]
        owner = torch.full((len(used) * ROW,), len(lowers))
        x = torch.zeros(len(used) * ROW, WIDTH, dtype=torch.bfloat16 if torch.is_autocast_enabled("cpu") else None)
        for index, (start, lower) in enumerate(zip(starts, lowers, strict=True)):
            owner[start : start + lengths[index]] = index
            x[start + CONTEXT_TOKENS : start + lengths[index]] = lower
        around = self.surroundings(contexts)
        slots = (torch.tensor(starts)[:, None] + torch.arange(CONTEXT_TOKENS)).flatten()
        x = functional.dropout(x, 0.08, self.training).index_copy(0, slots, self.as_tokens(around).flatten(0, 1))
        rows = owner.view(-1, 1, 1, ROW)
        apart = (rows != rows.transpose(2, 3)).to(x.dtype) * -1e4
        x = self.upper(x.view(-1, ROW, WIDTH), apart).flatten(0, 1)
        sums = torch.zeros(len(lowers) + 1, WIDTH).index_add(0, owner, x.float())[:-1]
        return self.head(torch.cat([sums / torch.tensor(lengths)[:, None], around], 1)).float()
