"""`schema`."""

import typer


def schema() -> None:
    """Print the JSON Schema of what --json prints."""
    from referee.model.schema import record_schema

    typer.echo(record_schema().encode(), nl=False)
