"""`denoisebench list`, `describe` and `schema`."""

import click

from denoisebench.api.errors import did_you_mean
from denoisebench.api.kinds import KINDS

_TOPICS = (*(f"{kind}s" for kind in KINDS), "suites")


@click.command("list", short_help="List components and shipped suites.")
@click.argument("kind", required=False)
def list_components(kind: str | None) -> None:
    """List the sources, noises, denoisers, metrics and shipped suites, or one KIND of them."""
    from denoisebench.authoring.catalogue import overview

    topic = kind and kind.lower().removesuffix("s") + "s"
    if topic and topic not in _TOPICS:
        raise click.UsageError(f"unknown kind {kind!r}; {did_you_mean(topic, _TOPICS)}")
    click.echo("\n\n".join(overview(each) for each in ([topic] if topic else _TOPICS)))


@click.command(short_help="Show a component's parameters, citation and terms.")
@click.argument("name")
def describe(name: str) -> None:
    """Describe NAME: a component, an import path, file.py:name, or a shipped suite."""
    from denoisebench.authoring.catalogue import descriptions

    click.echo("\n\n".join(descriptions(name)))


@click.command(short_help="Print the JSON Schema of suites, for editors.")
def schema() -> None:
    """Print the JSON Schema of suites, with the names of the installed components."""
    import json

    from denoisebench.authoring.catalogue import suite_schema

    click.echo(json.dumps(suite_schema(), indent=2))
