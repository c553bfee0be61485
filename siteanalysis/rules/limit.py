"""A threshold in an ordinance's data file."""

from siteanalysis.schema.toml_table import Amount, TomlTable


class Limit(TomlTable):
    """A threshold and its section."""

    section: str
    limit: Amount
