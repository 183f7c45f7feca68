"""The steps of a scan, in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tamis._config.settings import Settings
from tamis._detect.engine import Detector
from tamis._detect.rules.ruleset import RuleSet
from tamis._readers.skill.bundle import Bundle
from tamis._scan.catalogue import RULES_BY_ID
from tamis._scan.code import examine_code
from tamis._scan.excerpts import escape
from tamis._scan.inventory import Inventory, check_entry_files
from tamis._scan.manifests import examine_manifests
from tamis._scan.policy import Judgement, raise_flags, weigh
from tamis._scan.skill import Skill
from tamis._scan.stages import Stages
from tamis._scan.types import Policy, Sighting, Step, Verdict
from tamis._scan.wording import examine_wording


@dataclass(frozen=True)
class Judge:
    settings: Settings
    detector: Detector
    attacks: RuleSet
    policy: Policy
    stages: Stages

    def judge(self, bundle: Bundle, about_source: Sequence[Sighting]) -> Judgement:
        custom = {stage.stage.name: stage.stage.enabled for stage in self.stages.custom}
        result = Judgement(steps={step.value: step not in self.stages.switched_off for step in Step} | custom)
        if fatal := [s for s in check_entry_files(bundle) if result.steps[RULES_BY_ID[s.rule].step]]:
            reached = {Step.SIZE, *(RULES_BY_ID[sighting.rule].step for sighting in fatal)}
            result.steps = {step: ran and step in reached for step, ran in result.steps.items()}
            # These are facts of the format, not alarms: with no fingerprint, no baseline can excuse them.
            flags = raise_flags([(RULES_BY_ID[s.rule], s, Verdict.FAIL) for s in fatal], {}, {})
            result.red_flags = [replace(flag, fingerprint="") for flag in flags]
            return result

        inventory = Inventory(bundle, self.settings.limits, self.settings.scan.known_hosts)
        skill, result.warnings = inventory.skill, inventory.warnings
        result.texts = {escape(path): file.text for path, file in skill.files.items()}
        in_words, loose_code = examine_wording(skill, self.attacks, self.settings.limits)
        in_manifests, started_code = examine_manifests(skill)
        in_code, result.capabilities = examine_code(skill, [*loose_code, *started_code])
        sightings = [*about_source, *inventory.sightings, *in_words, *in_manifests, *in_code]
        if self.policy is Policy.DEFAULT and result.steps[Step.INJECTION]:
            sightings += self._weigh_meaning(skill, result.warnings)

        known = ((RULES_BY_ID[sighting.rule], sighting) for sighting in sightings)
        weighed = [(rule, s, weigh(rule, s, self.policy)) for rule, s in known if result.steps[rule.step]]
        for flag in raise_flags(weighed, skill.files, inventory.digests):
            (result.notes if flag.verdict is Verdict.PASS else result.red_flags).append(flag)
        self._run_custom_stages(inventory, result)
        return result

    def _weigh_meaning(self, skill: Skill, warnings: list[str]) -> Iterator[Sighting]:
        documents = {path: file.document for path, file in skill.files.items()}
        detections = self.detector.judge_skill(skill.purpose, list(documents.values())) if documents else []
        for (path, document), detection in zip(documents.items(), detections, strict=True):
            warnings += detection.warnings
            if len(detection.unread) > len(document.unread):
                yield Sighting("file.too-large", path)
            for finding in detection.findings:
                rule = "llm.skill-fit" if finding.rule.startswith("llm.") else "model.unsafe-instruction"
                verdict = Verdict.FAIL if finding.firm else Verdict.CONDITIONAL
                yield Sighting(rule, path, *document.in_original(finding.start, finding.end), verdict)

    def _run_custom_stages(self, inventory: Inventory, result: Judgement) -> None:
        files = inventory.skill.files
        for custom in (custom for custom in self.stages.custom if custom.stage.enabled):
            fired: dict[str, set[str]] = defaultdict(set)
            for flag in (*result.red_flags, *result.notes):
                fired[flag.file] |= {flag.step, flag.rule}
            found = [hit for path, file in files.items() for hit in custom.run(file, fired[escape(path)])]
            flags = raise_flags(found, files, inventory.digests)
            (result.notes if custom.stage.action == "INFO" else result.red_flags).extend(flags)
