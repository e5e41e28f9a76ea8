"""Python's types and the OpenAPI document say what the library's structs of options do."""

import collections.abc
import inspect
import json
import os
import types
import typing

import pytest
import session2vec
from conftest import ROOT
from session2vec import _keywords, _native, options

CALLS = json.loads(_native.keywords())
OPENAPI = json.loads((ROOT / "crates/server/openapi.json").read_text(encoding="utf-8"))
PYTHON_TYPES = {"string": str, "path": os.PathLike, "integer": int, "number": float, "boolean": bool}
# The arguments that are no option of the library, or that stand for one under another name.
OPERANDS = {"self", "quiet", "output", "query", "prefix", "documents", "task", "cases", "a", "b", "c"}
OWN_OPERANDS = {"update": {"model"}, "forget": {"model"}, "export": {"format"}, "similar": {"text"}, "embed": {"text"}}


def annotations(call):
    """The type of each argument of a function or a method, those in its `**options` too."""
    function = getattr(session2vec, call, None) or getattr(session2vec.Space, call)
    names = {**vars(_keywords), **vars(options), **function.__globals__}
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            found |= typing.get_type_hints(names[parameter.annotation.removeprefix("Unpack[").removesuffix("]")])
        elif name not in OPERANDS | OWN_OPERANDS.get(call, set()):
            found["logs" if name == "log" else name] = eval(parameter.annotation, names)
    return found


def alternatives(annotation):
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


@pytest.mark.parametrize("call", CALLS)
def test_pythons_keywords_are_the_librarys_options(call):
    given = annotations(call)
    assert given.keys() == {keyword["name"] for keyword in CALLS[call]}
    for keyword in CALLS[call]:
        allowed = alternatives(given[keyword["name"]])
        origins = {typing.get_origin(one) or one for one in allowed}
        literals = [name for one in allowed if typing.get_origin(one) is typing.Literal for name in one.__args__]
        assert bool(origins & {list, collections.abc.Iterable}) == keyword["is_repeatable"], keyword
        if keyword["choices"]:
            assert literals == keyword["choices"], keyword
        elif keyword["value_type"] == "string":
            # A dict is written as `a=b,c=d`, and `session_cosine` is a number or a word.
            assert origins & {str, collections.abc.Mapping, typing.Literal}, keyword
        else:
            assert PYTHON_TYPES[keyword["value_type"]] in origins, keyword


def resolved(node):
    if "$ref" not in node:
        return node
    group, name = node["$ref"].split("/")[-2:]
    return OPENAPI["components"][group][name]


# `/v1/info` is the explorer's own, and no question.
QUESTIONS = [call for call in CALLS if call != "info" and "get" in OPENAPI["paths"].get(f"/v1/{call}", {})]


@pytest.mark.parametrize("call", QUESTIONS)
def test_the_openapi_parameters_are_the_librarys_options(call):
    described = {}
    for parameter in map(resolved, OPENAPI["paths"][f"/v1/{call}"]["get"]["parameters"]):
        schema = resolved(parameter["schema"])
        value = resolved(schema.get("items", schema))
        described[parameter["name"]] = {
            "name": parameter["name"],
            "value_type": value["type"],
            "choices": value.get("enum", []),
            "is_repeatable": schema["type"] == "array",
        }
    assert described.pop("q")["value_type"] == "string"
    assert described == {keyword["name"]: keyword for keyword in CALLS[call]}
