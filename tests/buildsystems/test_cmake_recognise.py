import pytest

from nativeship.buildsystems.cmake.recognise import recognise
from tests.support.tools import write_files

WRAPPER = "function(Add_Tone name)\n  add_library(${name} %s tone.c)\nendfunction()\n"


def settings_of(folder, lists):
    write_files(folder, {"CMakeLists.txt": f"project(tone C)\n{lists}"})
    return recognise(folder, ["CMakeLists.txt"]).settings


@pytest.mark.parametrize(("kind", "library"), [("", "tone"), ("SHARED", "tone"), ("STATIC", None)])
def test_a_library_that_the_projects_own_function_adds_is_found(tmp_path, kind, library):
    lists = WRAPPER % kind + "add_tone(tone)\nadd_tone(tone_for_tests)\n"
    assert settings_of(tmp_path, lists).get("libraries") == library


@pytest.mark.parametrize(("line", "defines"), [("include(CTest)", {"BUILD_TESTING": "OFF"}), ("", None)])
def test_the_tests_that_ctest_turns_on_are_turned_off(tmp_path, line, defines):
    assert settings_of(tmp_path, f"add_library(tone SHARED tone.c)\n{line}\n").get("defines") == defines
