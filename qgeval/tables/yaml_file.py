"""Reading a study file."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from qgeval.errors import QgevalError
from qgeval.tables.encoding import open_text
from qgeval.tables.source import open_bytes


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the specs to convert: a label `No` or an answer `007` is text."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [str(key.value) for key, _ in node.value]
        if repeated := [key for key, count in Counter(keys).items() if count > 1]:
            raise yaml.MarkedYAMLError(f"{repeated[0]} is given twice", node.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    with open_bytes(path) as file, open_text(file, str(path)) as text:
        try:
            values = yaml.load(text.read(), _TextLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise QgevalError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise QgevalError(f"{path} should hold keys and values, such as `name: Pilot`.")
    return values
