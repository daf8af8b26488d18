"""`margent check` and `margent modules`"""

from typing import Annotated

import typer

from ...pipeline import Module
from ...pipeline.parameters import parameters_of
from ...pipeline.pipeline import Step
from ..application import REGISTRY
from .arguments import PipelineName, Settings, load_application
from .terminal import console, printable


def check(pipeline: PipelineName, settings: Settings = None) -> None:
    """Load a pipeline with its resources, and list its params, and its modules with every setting."""
    loaded = load_application(pipeline, settings).pipeline
    for name, value in loaded.params.items():
        print(printable(f'param {name}="{value}"'))
    for step in loaded.steps:
        _describe(step, "")
    waiting = ", ".join(f"<{step.name}>" for step in loaded.untrained)
    print(printable(f"'{loaded.name}' is valid." + (f" Still to be trained: {waiting}." if waiting else "")))


def modules(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Describe this module in full.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the reference page.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Print an XML Schema for pipeline files.")] = False,
) -> None:
    """List the modules and bundled pipelines, or describe one module."""
    from rich.markdown import Markdown
    from rich.table import Table

    from ...pipeline import reference

    kinds = {known: REGISTRY.module(known) for known in ([name] if name else REGISTRY.module_names())}
    if schema or markdown:
        print(reference.xml_schema(kinds) if schema else reference.reference_page(kinds), end="")
    elif name:
        console().print(Markdown(reference.markdown(name, kinds[name])))
    else:
        table = Table(box=None, show_header=False, pad_edge=False)
        table.add_column(style="bold", no_wrap=True)
        for known, kind in kinds.items():
            table.add_row(known, " ".join(kind.description().partition("\n\n")[0].split()))
        console().print(table)
        print(f"\nBundled pipelines: {', '.join(REGISTRY.pipeline_names())}")


def _describe(step: Step, indent: str) -> None:
    parameters = parameters_of(type(step.module))
    texts = {name: parameters[name].format(value) for name, value in step.module.settings().items()}
    line = " ".join([step.label, *(f'{name}="{text}"' for name, text in texts.items() if text)])
    if isinstance(step.module, Module) and step.module.outputs:
        line += f"  ->  {' '.join(step.module.outputs)}"
    print(printable(indent + line))
    for part in step.parts:
        _describe(part, indent + "  ")
