"""`rules`."""

import typer

from referee.cli.table import with_house_rules
from referee.io.rules_file import as_toml
from referee.model.house_rules import HouseRules


@with_house_rules
def rules(house_rules: HouseRules) -> None:
    """Print the house rules, as a file to edit.

    Pass that file to --rules. `score`, `judge`, `scan` and `live` take these flags too, and a flag wins over the
    file. A LENGTH is in millimetres, or has its unit: 6.5, "6,5 mm", 1/4in.
    """
    typer.echo(as_toml(house_rules), nl=False)
