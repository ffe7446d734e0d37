"""CMake presets, so that an IDE builds what CI builds."""

import json
import posixpath
from collections.abc import Sequence
from typing import Any

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.buildsystems.cmake.configuration import (
    FLAG_KEEPER,
    FLAG_KEEPER_VARIABLE,
    build_type,
    cache_variables,
    generator_of,
    visual_studio_platform,
)
from nativeship.model.layout import ROOT, ROOT_VARIABLE
from nativeship.model.variables import VARIABLE
from nativeship.model.variant import Variant

_DEVELOPER_PROMPTS = {"x86_64": "x64", "x86": "x86", "aarch64": "arm64"}


def preset_files(variants: Sequence[Variant], notice: str, folder: str) -> dict[str, str]:
    flag_keeper = f"{folder}/{FLAG_KEEPER.name}"
    presets = {
        "version": 4,
        "vendor": {"nativeship": {"notice": notice}},
        "configurePresets": [_configure_preset(variant, flag_keeper) for variant in variants],
        "buildPresets": [_build_preset(variant) for variant in variants],
    }
    return {
        f"{folder}/CMakePresets.json": json.dumps(presets, indent=2, ensure_ascii=False) + "\n",
        flag_keeper: f"# {notice}\n{FLAG_KEEPER.read_text('utf-8')}",
    }


def _configure_preset(variant: Variant, flag_keeper: str) -> dict[str, Any]:
    environment = {name: _with_macros(value, name) for name, value in variant.settings.env.items()}
    variables = {FLAG_KEEPER_VARIABLE: f"{ROOT}/{flag_keeper}", **cache_variables(variant)}
    preset: dict[str, Any] = {
        "name": variant.id,
        "generator": generator_of(variant),
        "binaryDir": f"$env{{{ROOT_VARIABLE}}}/dist/presets/{variant.id}",
        "environment": {ROOT_VARIABLE: _root(variant), **environment},
        "cacheVariables": dict(_cache_entry(*each) for each in variables.items()),
    }
    if platform := visual_studio_platform(variant):
        preset["architecture"] = platform
    elif variant.toolchain.is_msvc_like and variant.arch in _DEVELOPER_PROMPTS:
        preset["architecture"] = {"value": _DEVELOPER_PROMPTS[variant.arch], "strategy": "external"}
    return preset


def _build_preset(variant: Variant) -> dict[str, Any]:
    preset = {"name": variant.id, "configurePreset": variant.id, "configuration": build_type(variant)}
    targets = variant.settings.of(CMakeSettings).cmake_targets
    return preset | ({"targets": targets} if targets else {})


def _root(variant: Variant) -> str:
    source = posixpath.normpath(variant.settings.source)
    if source.startswith(("/", "..")) or "$" in source:
        return "${fileDir}/.."
    return "${sourceDir}" + ("" if source == "." else "/.." * len(source.split("/")))


def _cache_entry(key: str, value: str) -> tuple[str, object]:
    name, _, kind = key.partition(":")
    return name, {"type": kind, "value": _with_macros(value)} if kind else _with_macros(value)


def _with_macros(text: str, defining: str = "") -> str:
    """`${VAR}` becomes a macro. Any other `$` that CMake might take for one is escaped."""
    pieces = VARIABLE.split(text)
    pieces[::2] = [piece.replace("$", "${dollar}") if "{" in piece else piece for piece in pieces[::2]]
    pieces[1::2] = [f"${'penv' if name == defining else 'env'}{{{name}}}" for name in pieces[1::2]]
    return "".join(pieces)
