"""The whole of tamis.toml."""

from typing import Annotated, ClassVar, Literal, get_args

from msgspec import Meta

from tamis._config.history import HistorySettings
from tamis._config.hooks import HooksSettings
from tamis._config.llm import LlmSettings
from tamis._config.rules import RulesSettings
from tamis._config.scan import ScanSettings
from tamis._config.section import Section
from tamis._config.server import ServerSettings

Positive = Annotated[int, Meta(gt=0)]
Sensitivity = Literal["low", "default", "high"]


class Limits(Section, frozen=True):
    document_bytes: Positive = 50_000_000
    nesting: Positive = 500
    decoding_layers: Positive = 3
    model_sentences: Positive = 20_000  # that the encoder reads, in one document
    findings: Positive = 20_000  # in one document
    skill_files: Positive = 10_000
    skill_bytes: Positive = 200_000_000


class ModelSettings(Section, frozen=True):
    enabled: bool = True
    sensitivity: Sensitivity = "default"
    folder: str | None = None

    TIGHTENS: ClassVar = {
        "enabled": lambda new, old: new >= old,
        "sensitivity": lambda new, old: get_args(Sensitivity).index(new) >= get_args(Sensitivity).index(old),
    }


class Settings(Section, frozen=True):
    limits: Limits = Limits()
    rules: RulesSettings = RulesSettings()
    model: ModelSettings = ModelSettings()
    history: HistorySettings = HistorySettings()
    llm: LlmSettings = LlmSettings()
    scan: ScanSettings = ScanSettings()
    hooks: HooksSettings = HooksSettings()
    server: ServerSettings = ServerSettings()
