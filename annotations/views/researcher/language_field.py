"""Choosing a language from a list, or by its tag."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString

from qgeval.languages import LANGUAGE_TAGS
from qgeval.languages.tags import named_languages


class LanguageSelect(forms.Select):
    def __init__(self) -> None:
        listed = [(tag, name) for name, tag in named_languages().items()]
        super().__init__(
            choices=[
                ("With wording for raters", [one for one in listed if one[0] in LANGUAGE_TAGS]),
                ("Other languages", [one for one in listed if one[0] not in LANGUAGE_TAGS]),
            ]
        )

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.get(f"{name}_tag", "").strip() or data.get(name)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        typed = "" if value in named_languages().values() else value or ""
        if typed:
            self.choices = [("", "By its tag, below"), *self.choices]
        return format_html(
            '{}<details class="help"{}><summary>Not in the list?</summary>'
            "<label>Its tag, such as es-PE, which is then used instead "
            '<input type="text" name="{}_tag" value="{}"></label></details>',
            super().render(name, value, attrs, renderer),
            " open" if typed else "",
            name,
            typed,
        )
