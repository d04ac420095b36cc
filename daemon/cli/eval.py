"""`nightwatt eval`: how well the agent carries out labelled requests."""

import asyncio
import logging
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from daemon.cli.options import config_option, echo_json, json_option
from daemon.domain.errors import NightwattError
lazy from daemon.agent.config import DEFAULT_MODEL, AgentConfig, LlmConfig, ModelConfig
lazy from daemon.config.load import load_config
lazy from daemon.config.raw import find_config
lazy from daemon.simulation.evaluation.cases import Case, read_cases, shipped_cases
lazy from daemon.simulation.evaluation.scoring import Judge, Result, Score

HELD_OUT = "held_out"
SETS = ("everyday", HELD_OUT)
FAILURES_IN_A_ROW = 5


@click.command("eval")
@click.option("--set", "chosen", type=click.Choice([*SETS, "all"]), default="all", help="Which requests to use.")
@click.option("--cases", "path", type=click.Path(path_type=Path), help="A TOML file of your own requests instead.")
@click.option("--model", metavar="NAME", help="One of [llm.models], or none. By default the one in [llm], if any.")
@click.option("--model-only", is_flag=True, help="Send everyday sentences to the model too.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Only N requests of each set, evenly spread.")
@click.option("--show", is_flag=True, help="Also list the held-out requests that went wrong.")
@config_option
@json_option
def command(
    chosen: str,
    path: Path | None,
    model: str | None,
    model_only: bool,
    sample: int | None,
    show: bool,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Score the agent on labelled requests, in a simulated home. Your own charger is not touched."""
    llm, agent = _settings(config_path, model)
    if model_only and llm is None:
        raise NightwattError("--model-only needs a model under [llm].")
    sets = {str(path): read_cases(path)} if path else {n: shipped_cases(n) for n in SETS if chosen in (n, "all")}
    sampled = {name: _spread(cases, sample) for name, cases in sets.items()}
    logging.disable(logging.WARNING)  # the simulated home's news is not the user's
    click.get_current_context().call_on_close(lambda: logging.disable(logging.NOTSET))
    results = asyncio.run(_judge_all(Judge(llm, agent, model_only), sampled))
    scores = {name: Score.of(each) for name, each in results.items()}
    failures = [
        result
        for name, each in results.items()
        for result in each
        if result.verdict != "right" and (show or name != HELD_OUT)
    ]
    if as_json:
        total = Score.of([result for each in results.values() for result in each])
        by_set = {name: asdict(score) for name, score in scores.items()}
        echo_json({"model": llm and llm.model, **asdict(total), "sets": by_set, "failures": [*map(asdict, failures)]})
        return
    for failure in failures:
        click.echo(f"{failure.verdict:>6}  {failure.text!r}\n        {failure.reply!r}")
    click.echo(f"Model: {llm.model if llm else 'none'}")
    for name, score in scores.items():
        click.echo(f"{name}: {_describe(score)}")


def _settings(config_path: Path | None, model: str | None) -> tuple[LlmConfig | None, AgentConfig | None]:
    try:
        found = find_config(config_path)
    except NightwattError:
        if config_path or model not in (None, "none"):
            raise
        return None, None
    config = load_config(found)
    agent = config.agent.model_copy(update={"distance_unit": "km", "language": "en"})  # as the labels assume
    if model == "none" or (model is None and config.llm is None):
        return None, agent
    named = config.llm.named if config.llm else {}
    if config.llm is None or (chosen := named.get(model or DEFAULT_MODEL)) is None:
        raise NightwattError(f"No model is named {model!r}; choose from {', '.join([*named, 'none'])}.")
    own = {key: getattr(chosen, key) for key in ModelConfig.model_fields}
    return config.llm.model_copy(update={**own, "fallback": (), "models": {}}), agent


def _spread(cases: Sequence[Case], count: int | None) -> Sequence[Case]:
    if count is None or count >= len(cases):
        return cases
    return [cases[index * len(cases) // count] for index in range(count)]


async def _judge_all(judge: Judge, sets: Mapping[str, Sequence[Case]]) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {name: [] for name in sets}
    work, failures = [(name, case) for name, cases in sets.items() for case in cases], 0
    with click.progressbar(work, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for name, case in bar:
            results[name].append(result := await judge.judge(case))
            if result.by_model:
                failures = failures + 1 if result.problem else 0
            if failures == FAILURES_IN_A_ROW:
                raise NightwattError(f"The model keeps failing: {result.problem}", code="unavailable")
    return results


def _describe(score: Score) -> str:
    share = f" ({score.everyday_right / score.everyday:.0%})" if score.everyday else ""
    text = (
        f"{score.everyday_right} of {score.everyday} everyday requests right{share}, "
        f"{score.right - score.everyday_right} of {score.requests - score.everyday} others; "
        f"wrong actions: {score.wrong_actions}"
    )
    if score.by_model:
        text += (
            f"; wrong proposals held for approval: {score.held_for_approval}; "
            f"{score.by_model} went to the model, which failed on {score.model_failures}"
        )
    return text + "."
