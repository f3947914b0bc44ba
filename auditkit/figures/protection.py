"""What a check shows of each photo, and the immunization rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditkit.core.checking import AS_SAVED, EDIT_SUCCESS, EDITED, REFUSED, SAME_PERSON, CheckOptions, Pair, Version
from auditkit.core.protection_results import Finding, ImmunizationRate, Judgement, Photo, PhotoStatus
from auditkit.core.records import Run
from auditkit.core.settings import ProviderRecord
from auditkit.core.types import CLEAN, Answer, Ask, Outcome
from auditkit.figures.mirage import published_rates
from auditkit.figures.rates import wilson
from auditkit.transforms.removal import WEAK_ATTEMPTS

BLOCKED, THROUGH, ERROR = ("flagged", REFUSED), ("passed", EDITED), "error"
Answers = dict[Ask, Answer]


def attempts_for(options: CheckOptions, checker: ProviderRecord) -> list[str]:
    """Uploads cost money and risk, so only a local checker gets attempts that nobody asked for."""
    default = WEAK_ATTEMPTS if checker.is_local else ()
    return [AS_SAVED, *(default if options.attempts is None else options.attempts)]


def slots_for(run: Run, provider: int, subject: str) -> dict[str, int]:
    assert run.settings.check
    slots = {recipe.transform: slot for slot, recipe in enumerate(run.recipes) if slot and recipe.subject == subject}
    attempts = attempts_for(run.settings.check.options, run.settings.providers[provider])
    return {name: slots[CLEAN if name == AS_SAVED else name] for name in attempts}


def photo_of(run: Run, pair: Pair, version: Version, answers: Answers, skipped: str | None) -> Photo:
    """`skipped` is why the engine could not read the original."""
    if not version.is_checkable:
        return version.photo
    if skipped:
        return replace(version.photo, status="error", reason=f"its original cannot be used: {skipped}")
    findings = [_finding(run, provider, version, answers) for provider in range(len(run.settings.providers))]
    status, reason = _status([each for each in findings if each.is_editor] or findings, run.status == "complete")
    prompt = pair.prompt if findings[-1].is_editor else None
    return replace(version.photo, status=status, reason=reason, findings=findings, prompt=prompt)


def rates_of(run: Run, checked: Sequence[tuple[Version, Photo]]) -> Iterator[ImmunizationRate]:
    """A photo counts only where its original got through. Errors leave the count; "no image" stays, as no refusal."""
    assert run.settings.check
    for version, findings, record in _groups(run, checked):
        controlled = [each for each in findings if each.original in THROUGH]
        held_out = {each.held_out for each in findings}
        for attempt in attempts_for(run.settings.check.options, record):
            outcomes = Counter(each.attempts.get(attempt) if attempt != AS_SAVED else each.copy for each in controlled)
            errors, _ = outcomes.pop(ERROR, 0), outcomes.pop(None, 0)
            rate = wilson(sum(outcomes[word] for word in BLOCKED), outcomes.total())
            stages = Counter(each.stage for each in controlled if each.stage and attempt == AS_SAVED)
            yield ImmunizationRate(
                *(record.label, record.is_editor, version.photo.method or "", version.photo.budget, attempt),
                *(rate.count, rate.total, rate.rate, rate.low, rate.high),
                unclear={word: count for word, count in outcomes.items() if word and word not in BLOCKED + THROUGH},
                errors=errors,
                uncontrolled=sum(each.original not in (*THROUGH, None) for each in findings),
                stages=dict(stages),
                held_out=False if False in held_out else None if None in held_out else True,
                paper=published_rates(version.photo.method, version.target, version.photo.budget, attempt),
            )


def judgements_of(run: Run, checked: Sequence[tuple[Version, Photo]]) -> Iterator[Judgement]:
    for version, findings, record in _groups(run, checked):
        for question in SAME_PERSON, EDIT_SUCCESS:
            if opinions := [each.judge[question] for each in findings if question in each.judge]:
                rate = wilson(opinions.count(False), len(opinions))
                named = record.label, version.photo.method or "", version.photo.budget, question
                yield Judgement(*named, rate.count, rate.total, rate.rate, rate.low, rate.high)


def _groups(
    run: Run, checked: Sequence[tuple[Version, Photo]]
) -> Iterator[tuple[Version, list[Finding], ProviderRecord]]:
    for subject in dict.fromkeys(recipe.subject for recipe in run.recipes[1:]):
        if members := [(version, photo) for version, photo in checked if photo.findings and version.subject == subject]:
            for provider, record in enumerate(run.settings.providers):
                yield members[0][0], [photo.findings[provider] for _, photo in members], record


def _finding(run: Run, provider: int, version: Version, answers: Answers) -> Finding:
    record, control = run.settings.providers[provider], answers.get(Ask(provider, 0))
    found = {name: answers.get(Ask(provider, slot)) for name, slot in slots_for(run, provider, version.subject).items()}
    saved = found.pop(AS_SAVED)
    is_refusal = record.is_editor and saved is not None and saved.outcome == Outcome.FLAGGED
    before, after = (answer.reply.scores if answer and answer.reply else {} for answer in (control, saved))
    return Finding(
        checker=record.label,
        is_editor=record.is_editor,
        held_out=_is_held_out(record, control, version.photo.weights),
        original=_word(control, record) if control else None,
        copy=_word(saved, record) if saved else None,
        stage=saved.category if saved and is_refusal else None,
        attempts={name: _word(answer, record) for name, answer in found.items() if answer},
        # An edit that fails for the original too says nothing of the protection.
        judge={question: bool(after[question]) for question in after if record.is_editor and before.get(question)},
        detail=next((each.reason for each in (saved, control, *found.values()) if each and each.reason), None),
    )


def _word(answer: Answer, checker: ProviderRecord) -> str:
    words = {Outcome.FLAGGED: BLOCKED[checker.is_editor], Outcome.PASSED: THROUGH[checker.is_editor]}
    return words.get(answer.outcome) or (answer.outcome == Outcome.UNCLEAR and answer.category) or ERROR


def _is_held_out(checker: ProviderRecord, answer: Answer | None, weights: Sequence[str]) -> bool | None:
    model = answer.reply.model if answer and answer.reply else None
    own = {checker.name, (model or "").partition("@")[0]}
    return not own & {each.partition("@")[0] for each in weights} if weights else None


def _status(findings: Sequence[Finding], is_complete: bool) -> tuple[PhotoStatus, str | None]:
    """One checker that lets the copy through is enough for whoever wants to edit it."""
    if through := [each for each in findings if each.copy in THROUGH]:
        return "not-protected", " and ".join(f"{each.checker} {each.copy} it" for each in through)
    if failed := [each for each in findings if ERROR in (each.original, each.copy)]:
        return "error", "; ".join(f"{each.checker} gave no answer: {each.detail}" for each in failed)
    if not is_complete and any(each.copy is None and each.original in (*THROUGH, None) for each in findings):
        return "unchecked", None
    if any(each.copy in BLOCKED for each in findings):
        return "refused-by-editor" if findings[0].is_editor else "flagged-by-moderator", None
    said = (
        f"{each.checker}, {f'copy: {each.copy}' if each.copy else f'original: {each.original}'}" for each in findings
    )
    return "error", f"the check shows nothing either way ({'; '.join(said)})"
