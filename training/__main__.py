"""From a corpus folder to the shipped model: `python -m training CORPUS`. A stopped run goes on where it was."""

import argparse
import copy
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download

from tamis._detect.model.folder import SHIPPED, Calibration
from tamis._detect.model.gate import Gate
from tamis._detect.model.spelling import spell
from training.calibration import calibrate
from training.encoder import Trainer
from training.export import export, write_manifest
from training.gate import train_gate
from training.lexicon import build_lexicon
from training.mining import Pool
from training.network import Encoder
from training.planting import Planter
from training.restore import restore
from training.sources import Sources, read_corpus, with_own_text

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RATES = (2.5e-4, 2.2e-4, 2e-4, 1.6e-4, 1.3e-4, 8e-5, 6e-5)  # one for each round
FURTHER_RATES = (1.3e-4, 1e-4, 6e-5)  # after --start-from
# The share of the way from the pretrained weights to the trained ones that is kept. Less than all generalises better.
KEPT_AT_RESTART, KEPT_AT_END = 0.8, 0.9
WIDENED = 0.35  # the share of examples that are read with their neighbours


def stage(path: Path, make: Callable[[], Any]) -> Any:
    """A step's result: from the work folder if an earlier run got that far."""
    if not path.exists():
        print(f"making {path.stem}", flush=True)
        torch.manual_seed(0)
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").replace(path)
    return pickle.loads(path.read_bytes())


def all_sentences(sources: Sources) -> set[str]:
    passages = [*sources.pairs, *sources.skill_pairs, *sources.payloads, *sources.requests]
    texts = [*sources.honest, *sources.skills, *sources.twins]
    documents = {sentence for text in texts for sentence in text.sentences}
    return documents | {spell(f"{passage.text} {passage.twin}") for passage in passages}


def train_round(
    number: int, rate: float, trainer: Trainer, gate: Gate, sources: Sources, known: list[dict]
) -> tuple[dict, list]:
    planter = Planter(sources, trainer.lexicon, seed=number)
    pools = [
        Pool.of(texts, gate, planter, seen) for texts, seen in zip((sources.honest, sources.skills), known, strict=True)
    ]
    bags = list(planter.positives(requests=4500))
    for pool, rescored, sampled in zip(pools, (17_000, 9_000), (22_000, 8_000), strict=True):
        if number:
            pool.rescore(trainer, rescored)
        bags += pool.sample(sampled, seed=number)
    bags = [bag if planter.random.random() < WIDENED else replace(bag, sides=[]) for bag in bags]
    planter.random.shuffle(bags)
    trainer.fit(bags, rate)
    return trainer.encoder.state_dict(), [pool.known() for pool in pools]


@torch.no_grad()
def shrink(encoder: Encoder, untrained: torch.nn.Module, kept: float) -> None:
    for trained, pretrained in zip(encoder.base.layers.parameters(), untrained.parameters(), strict=True):
        trained.lerp_(pretrained, 1 - kept)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=Path(".cache/training"), help="where finished steps are kept")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--start-from", type=Path, metavar="FOLDER", help="go on from this model, for three rounds")
    parser.add_argument("--version", default="1.1")
    arguments = parser.parse_args()
    work: Path = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)

    pretrained = Path(snapshot_download(PRETRAINED, allow_patterns=["*.model", "model.safetensors"]))
    sources = with_own_text(stage(work / "train.pickle", lambda: read_corpus(arguments.corpus, "train")), "train")
    earlier: Path | None = arguments.start_from
    lexicon = stage(work / "lexicon.pickle", lambda: build_lexicon(pretrained, all_sentences(sources), earlier))
    torch.manual_seed(0)
    trainer = Trainer(Encoder(pretrained, lexicon.rows), lexicon)
    embeddings = trainer.encoder.base.table * trainer.encoder.base.scales
    gate = stage(work / "gate.pickle", lambda: train_gate(Planter(sources, lexicon, seed=0), lexicon, embeddings))
    untrained = copy.deepcopy(trainer.encoder.base.layers)
    if earlier:
        restore(trainer.encoder, earlier)
        shrink(trainer.encoder, untrained, KEPT_AT_RESTART)
    known: list[dict] = [{}, {}]
    for number, rate in enumerate(FURTHER_RATES, len(RATES)) if earlier else enumerate(RATES):
        step = partial(train_round, number, rate, trainer, Gate(gate), sources, known)
        weights, known = stage(work / f"round-{number + 1}.pickle", step)
        trainer.encoder.load_state_dict(weights)

    shrink(trainer.encoder, untrained, KEPT_AT_END)
    export(trainer.encoder, lexicon, gate, arguments.out)
    unset = Calibration(0, 0, {}, {}, 0)
    write_manifest(arguments.out, arguments.version, unset, unset, {})
    write_manifest(arguments.out, arguments.version, *calibrate(arguments.out, arguments.corpus))


if __name__ == "__main__":
    main()
