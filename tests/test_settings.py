import re
from dataclasses import fields
from pathlib import Path

import pytest

from pipeline.errors import SettingError
from pipeline.settings import Settings, load_settings, variable


def test_the_environment_beats_the_env_file_which_beats_the_users_choice(monkeypatch):
    Path(".env").write_text("GLASSRAG_WEB=off\r\nGLASSRAG_LLM_MODEL=from-file\r\n", encoding="utf-8-sig")
    monkeypatch.setenv("GLASSRAG_LLM_MODEL", "from-environment")
    settings = load_settings({"web": "auto", "llm_model": "chosen", "threshold": "0.7"})
    assert (settings.web, settings.llm_model, settings.threshold) == ("off", "from-environment", 0.7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_an_env_file_may_be_as_powershell_writes_it(encoding):
    Path(".env").write_text("GLASSRAG_LLM_MODEL=모델\r\n", encoding=encoding)
    assert load_settings().llm_model == "모델"


def test_an_env_file_in_a_code_page_is_refused_by_name():
    Path(".env").write_text("GLASSRAG_LLM_MODEL=모델", encoding="cp949")
    with pytest.raises(SettingError, match=r"\.env cannot be read"):
        load_settings()


def test_letter_case_and_spaces_do_not_matter(monkeypatch):
    monkeypatch.setenv("GLASSRAG_WEB", " AUTO ")
    monkeypatch.setenv("GLASSRAG_ALLOW_PRIVATE_HOSTS", "Wiki.Local, 127.0.0.1,")
    settings = load_settings()
    assert (settings.web, settings.allow_private_hosts) == ("auto", ("wiki.local", "127.0.0.1"))


@pytest.mark.parametrize(
    ("name", "value"), [("WEB", "yes"), ("THRESHOLD", "nan"), ("LLM_CONTEXT", "4k"), ("LLM_URL", "localhost:11434")]
)
def test_a_bad_value_names_its_variable(monkeypatch, name, value):
    monkeypatch.setenv(f"GLASSRAG_{name}", value)
    with pytest.raises(SettingError, match=f"GLASSRAG_{name} must be"):
        load_settings()


def test_keys_stay_out_of_the_repr():
    assert "hunter2" not in repr(Settings(llm_key="hunter2", tavily_key="hunter2", brave_key="hunter2"))


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs/reference/settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"GLASSRAG_[A-Z_]+", manual)) == {variable(each.name) for each in fields(Settings)}


def test_the_librarys_own_env_file_holds_from_any_working_folder(settings):
    settings.home.mkdir()
    (settings.home / ".env").write_text("GLASSRAG_WEB=off\nGLASSRAG_LLM_MODEL=farther\n", encoding="utf-8")
    Path(".env").write_text("GLASSRAG_LLM_MODEL=nearer\n", encoding="utf-8")
    loaded = load_settings({"web": "auto"})
    assert (loaded.web, loaded.llm_model) == ("off", "nearer")
