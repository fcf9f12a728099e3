"""Answers about the experiment as a whole, by the number of their question."""

from collections.abc import Iterator

from qgeval.languages import profile
from qgeval.reports.datasheet import comparing
from qgeval.reports.datasheet.form import Answer, Facts
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.topics.search.findings import search_method
from qgeval.reports.wording import RATERS, WARNINGS, listed, plural
from qgeval.specs.manifest import Manifest
from qgeval.specs.study import StudySpec

_AT_LAUNCH = "This draft is large, so the numbers are filled in once it is launched."
_PANELS = {
    "link": ("Anyone with the study's link can take part.", "Say who was sent the link."),
    "invitations": ("Each rater gets a personal invitation link.", "Say who was invited."),
    "generic": ("Raters come from an outside panel.", "Name the panel and its screening."),
    "prolific": ("Raters are recruited on Prolific.", "Add any screening set on Prolific itself."),
    "team": ("The raters are a team of named annotators.", "Say who they are, and how chosen."),
}


def general_answers(facts: Facts) -> dict[str, Answer]:
    manifest, spec = facts.manifest, facts.spec
    answers = {
        "1.1.2": Answer(_experiment(facts), todo="Name the data set, and the paper's section."),
        "2.1": Answer(options=(4, 6) if facts.has_answers else (6,)),
        "2.2": Answer(options=(5,)),
        "2.3": Answer(options=(11,)),
        "3.1.1": Answer(" ".join(_sample(facts)), todo=_AT_LAUNCH * (not facts.is_counted)),
    }
    if planned := manifest.collection.power_analysis:
        answers["3.1.3.1"] = Answer(planned.method)
        answers["3.1.3.3"] = Answer("The planner of qgeval (qgeval plan).")
        if planned.power is not None:
            answers["3.1.3.2"] = Answer(f"{planned.power:.2f}")
    if "language" in manifest.model_fields_set:
        answers["2.4"] = answers["2.5"] = _language(manifest.language)
    if facts.raters is not None:
        todo = "" if facts.measured else "This is the number of places. Update it afterwards."
        answers["3.2.1"] = Answer(str(facts.raters), todo=todo)
    if manifest.exclusions:
        answers["3.3.3.2"] = Answer(_excluded(facts), todo="Give the checks and the grounds.")
    if spec:
        answers |= _design(spec, manifest) | _quality(facts, spec) | _people(facts, spec)
    if warning := WARNINGS[manifest.source]:
        # Nobody was recruited, paid or trained.
        answers |= dict.fromkeys(("3.2.2.1", "3.2.2.3", "3.2.2.4"), Answer(warning, (3,)))
        answers |= dict.fromkeys(("3.2.3", "3.2.4", "3.2.5", "3.3.8"), Answer(f"N/A. {warning}"))
        answers |= {"3.2.2.2": Answer(warning, (4,)), "3.3.7": Answer(warning, (8,))}
    return answers


def _experiment(facts: Facts) -> str:
    manifest, systems = facts.manifest, sorted(facts.items)
    titles = [spoken_criterion(manifest, name) for name in facts.criteria]
    criteria = listed(titles, len(titles))
    return (
        f"{manifest.name}{'. ' * bool(manifest.name)}{RATERS[manifest.source].capitalize()}s judge "
        f"the questions of {plural(len(systems), 'system')} ({listed(systems, len(systems))}) for "
        f"{criteria}. {WARNINGS[manifest.source]}"
    ).strip()


def _sample(facts: Facts) -> Iterator[str]:
    search = facts.manifest.search
    if facts.is_counted:
        yield f"{'At most: ' * (facts.is_search and not facts.measured)}{_counts(facts)}."
    spec = facts.spec
    if spec and spec.compares:
        yield comparing.design(spec)
    elif spec:
        yield f"The design gives each question {plural(spec.ratings_per_item, 'rating')}."
        if spec.overlap_share:
            yield f"About {spec.overlap_share:.0%} get {spec.overlap_ratings}, for agreement."
        yield "A question that several systems wrote alike is rated once, and counts for each."
    if search:
        yield search_method(search, facts.manifest)


def _counts(facts: Facts) -> str:
    if len(counts := set(facts.items.values())) == 1:
        return f"{counts.pop():,} for each system"
    return "; ".join(f"{name}: {n:,}" for name, n in sorted(facts.items.items()))


def _selection(spec: StudySpec) -> Answer:
    """The study knows what it drew from its inputs, but not where those came from."""
    inputs = "inputs that all its systems have" if spec.shared_inputs else "inputs"
    drawn = (
        f"The study draws up to {spec.sample_inputs:,} of the project's {inputs} at random."
        if spec.sample_inputs
        else f"The study uses all the project's {inputs}."
    )
    staged = " It rates them in random order, and may stop early." * (spec.goal == "best")
    dropped = " Questions that a filter dropped are left out." * (not spec.include_dropped)
    is_random = spec.sample_inputs or spec.goal == "best"
    todo = "Say how the project's inputs were chosen."
    return Answer(drawn + staged + dropped, (1,) if is_random else (6,), todo)


def _seen(spec: StudySpec, manifest: Manifest) -> str:
    hidden = [
        f"{spoken_criterion(manifest, criterion.name)} without the "
        f"{' or '.join(dict.fromkeys(criterion.hides))}"
        for criterion in spec.criteria
        if criterion.hides
    ]
    locked = " Those that hide more come first, and are locked before the rest is shown."
    shown = comparing.shown(spec) if spec.compares else "One question at a time"
    described = "name and definition" if spec.compares else "name, definition and scale"
    return (
        f"{shown}, in random order and grouped by passage, on pages in "
        f"{profile(spec.language).name}, with each criterion's {described}. The "
        "passage is shown with any answer highlighted"
        f"{f', but raters judge {listed(hidden, len(hidden))}' * bool(hidden)}."
        f"{locked * (len(spec.passes) > 1)} No system's name, reference or score is shown."
    )


def _design(spec: StudySpec, manifest: Manifest) -> dict[str, Answer]:
    comments = "Each question has a box for comments and for reporting a broken item."
    return {
        "3.1.2": _selection(spec),
        "3.3.2": Answer("Web pages served by qgeval."),
        "3.3.4.2": Answer(_seen(spec, manifest)),
        "3.3.6": Answer(comments, (3, 4) if spec.feedback else (4,)),
    }


def _quality(facts: Facts, spec: StudySpec) -> dict[str, Answer]:
    counts = {
        "attention check": spec.attention_checks,
        "gold question": len(spec.gold),
        "degraded question": spec.degraded_questions,
        "repeated question": spec.repeats,
    }
    checks = [plural(count, name) for name, count in counts.items() if count]
    counting = "Every finished task counts" if spec.is_team else "Only raters who finish count"
    sentences = [
        f"Each rater gets {listed(checks)}." * bool(checks),
        "Time per question and the share of identical ratings are recorded.",
        f"{counting}, and checks exclude nobody automatically.",
        _adjudication(facts) * spec.is_team,
        _excluded(facts) * bool(facts.measured),
    ]
    settled = facts.measured and not facts.manifest.exclusions
    todo = "" if settled else "Give your rule for excluding raters."
    # Whether anyone read the ratings, and why a rater was excluded, only the researcher knows.
    more = "Add any checks by hand, and whether failing a check excluded a rater."
    return {
        "3.3.3.1": Answer(options=(2,) if checks else (), todo=more),
        "3.3.3.2": Answer(" ".join(filter(None, sentences)), todo=todo),
    }


def _adjudication(facts: Facts) -> str:
    if facts.measured:
        return facts.adjudication or "Nothing was adjudicated, so all responses are the originals."
    return (
        "An editor may record a final response where raters disagree. Agreement is computed on "
        "the original responses."
    )


def _excluded(facts: Facts) -> str:
    """The reasons are free text, which may name someone."""
    return f"Raters excluded by the researchers: {len(facts.manifest.exclusions):,}."


def _people(facts: Facts, spec: StudySpec) -> dict[str, Answer]:
    panel, collection = spec.recruiting.panel, facts.manifest.collection
    (recruited, todo), has_ids = _PANELS[panel], panel in ("generic", "prolific")
    if collection.screened_for_language:
        recruited += f" They must be fluent in {profile(spec.language).name}."
    if collection.minutes:
        recruited += f" The work is estimated at {plural(collection.minutes, 'minute')}."
    if collection.pay_per_place:
        recruited += f" It pays {collection.pay_per_place:.2f} {spec.recruiting.currency}."
    # Only a panel's ids tell who has taken part before.
    if spec.recruiting.keep_out_earlier_raters and has_ids:
        recruited += " Raters of the project's earlier studies are kept out."
    conditions = "Raters use their own browser, and can pause and come back."
    if spec.is_team:
        conditions += " They may skip tasks, and change their responses until the study is closed."
    if lease := collection.lease_minutes:
        conditions += f" After {plural(lease, 'minute')} of silence, their place may go to another."
    asked = " ".join(f"“{one.question}”" for one in spec.questionnaire)
    kept = ", and panel ids for payment, which no export holds" * has_ids
    answers = {
        "3.2.3": Answer(recruited, todo=todo),
        "3.2.4": Answer(" ".join(_training(facts, spec))),
        "3.3.8": Answer(conditions),
        "5.2": Answer(
            todo=f"qgeval keeps ratings, answers and times under a pseudonym{kept}. It stores no "
            "IP addresses. Check the passages and raters' free text."
        ),
    }
    if asked:
        answers["3.2.5"] = Answer(f"Raters are asked: {asked}", todo="Sum up answers.csv.")
    if has_ids:
        answers["3.3.7"] = Answer(options=(1,))
    # Another panel may set a time limit of its own.
    if panel != "generic":
        answers["3.3.5"] = Answer(options=(3,) if panel == "prolific" else (5,))
    if panel == "prolific":
        answers["3.2.2.2"] = Answer(options=(1,))
    return answers


def _training(facts: Facts, spec: StudySpec) -> Iterator[str]:
    yield "After consenting, raters read instructions and the criteria."
    if spec.comprehension:
        yield f"They must pass {plural(len(spec.comprehension), 'comprehension question')}."
    if spec.practice:
        yield f"They rate {plural(len(spec.practice), 'practice question')}, with feedback."
    if instructions := facts.manifest.collection.instructions:
        yield f"The instructions: “{instructions}”"


def _language(tag: str) -> Answer:
    language = profile(tag)
    if language.datasheet_option:
        return Answer(options=(language.datasheet_option,))
    return Answer(language.name)
