"""YAML files checked against pydantic models, with errors that name the file and the key."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError, model_validator

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.messages import Message, Option, Text, Words

T = TypeVar("T")

MAX_BYTES = 2**20


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class InvalidValueError(ValueError):
    """A validator's refusal of a value. `validated` adds the place of the value, and raises it as an InputError."""

    def __init__(self, code: str, cause: Words, *remedies: Words) -> None:
        self.message = Message(code, cause, remedies)
        super().__init__(str(self.message))


class Spec(BaseModel):
    """A frozen model that refuses an unknown key, and suggests the nearest known one."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, value: Any) -> Any:
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                message = unknown_name("key", str(key), cls.model_fields).message
                raise InvalidValueError(message.code, message.cause, *message.remedies)
        return value


class _Loader(yaml.SafeLoader):
    """A safe YAML loader that refuses repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text, which nobody who writes it means.
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789")


def parse_yaml(text: str | bytes, source: Words) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError("invalid-yaml", Text(source, f"{line}: not valid YAML: {error.problem}.")) from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(
            "invalid-yaml", Text(source, " is not YAML text."), "Save it as plain text in UTF-8."
        ) from None


def validated(model: type[T], value: Any, source: Words) -> T:
    """Return the value as an instance of the model. An error names the source, and the key at fault within it."""

    def place(keys: Sequence[int | str]) -> Words:
        return Text(source, ": ", f"{_key_path(keys)}: " if keys else "")

    return _validated(model, value, place)


def validated_options(model: type[T], options: Mapping[str, Any]) -> T:
    """Return a command's options as an instance of the model. An error names the option as the caller spells it."""

    def place(keys: Sequence[int | str]) -> Words:
        return Text(Option(str(keys[0])), f" {_key_path(keys[1:])}".rstrip(), ": ") if keys else ""

    return _validated(model, options, place)


def _validated(model: type[T], value: Any, place: Callable[[Sequence[int | str]], Words]) -> T:
    try:
        return TypeAdapter(model).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
    raised = first.get("ctx", {}).get("error")
    if isinstance(raised, InvalidValueError):
        message = raised.message
    elif first["type"] == "model_type":
        message = Message("invalid-value", "Expected lines of the form 'key: value'.")
    else:
        message = Message("invalid-value", str(raised) if first["type"] == "value_error" else f"{first['msg']}.")
    raise InputError.of(message.prefixed(place(first["loc"])))


def _key_path(keys: Sequence[int | str]) -> str:
    return " ".join(f"entry {key + 1}" if isinstance(key, int) else key for key in keys)


def read_yaml(path: Path, model: type[T]) -> T:
    if path.stat().st_size > MAX_BYTES:
        problem = f"{path} is larger than 1 MiB, the limit for a suite file."
        raise InputError("too-large", problem, "Check that it is the right file.")
    return validated(model, parse_yaml(path.read_bytes(), str(path)), str(path))
