"""The main job in a browser, on PostgreSQL, Redis, real workers and real models."""

import json
import zipfile

import pandas as pd
from playwright.sync_api import expect

MODEL = "google/flan-t5-small"
PROMPT = '{context}\nWrite a question about the text above whose answer is "{answer}".'
SLOW = 400_000


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page, name, path):
    with page.expect_download() as started:
        follow(page, name)
    started.value.save_as(path)
    return path


def rate_everything(page, leniency):
    press(page, "I agree to take part")
    press(page, "Continue")
    total = int(page.locator("progress").get_attribute("max"))
    for number in range(1, total + 1):
        expect(page.locator("main form:not([inert])")).to_have_attribute("data-number", str(number))
        expect(page.locator(".scale.current")).to_be_visible()
        question = page.locator("h1").inner_text()
        told = question.partition("Choose ")[2][:1]
        page.keyboard.type((told or str(1 + len(question) % 4 + leniency)) * 5 + "\n")
    press(page, "Finish")
    return page.locator("#completion-code").inner_text()


def test_from_passages_to_a_report(full_stack, public_data, new_page, check_page, tmp_path):
    squad = json.loads((public_data / "squad-format/xquad.en.json").read_text(encoding="utf-8"))
    squad["data"] = [
        article | {"paragraphs": [(first := article["paragraphs"][0]) | {"qas": first["qas"][:2]}]}
        for article in squad["data"][:6]
    ]
    (tmp_path / "xquad.json").write_text(json.dumps(squad))

    with full_stack.serving() as server:
        page = new_page(server.printed.split("Sign in: ")[1].strip())
        page.get_by_label("Name").fill("XQuAD")
        check_page(page)
        press(page, "Create project")
        follow(page, "Open inputs")
        follow(page, "Upload inputs")
        page.get_by_label("Files").set_input_files(tmp_path / "xquad.json")
        check_page(page)
        press(page, "Upload")
        check_page(page)
        press(page, "Import")
        expect(page.get_by_role("status")).to_contain_text("Imported 11 inputs")

        follow(page, "Systems")
        for name, beams in (("greedy", "1"), ("beams", "5")):
            follow(page, "Add a model")
            page.get_by_label("Model", exact=True).fill(MODEL)
            page.get_by_label("Name", exact=True).fill(name)
            for group in ("Prompt", "Decoding"):
                page.get_by_text(group, exact=True).click()
            page.get_by_label("Prompt template").fill(PROMPT)
            page.get_by_label("Beams").fill(beams)
            check_page(page)
            press(page, "Generate")
        expect(page.get_by_role("cell", name="11", exact=True)).to_have_count(2, timeout=SLOW)

        follow(page, "Scores")
        follow(page, "Score the questions")
        for metric in ("bertscore", "qa_loss"):
            page.locator(f"[name=metrics][value={metric}]").check()
        page.get_by_text("Other models").click()
        page.locator("#id_bertscore").fill("distilbert/distilbert-base-uncased")
        press(page, "Score")
        expect(page.get_by_role("cell", name="22", exact=True)).to_have_count(5, timeout=SLOW)
        check_page(page)

        follow(page, "Studies")
        follow(page, "New study")
        page.get_by_label("Name").fill("Greedy against beams")
        press(page, "Create draft")
        check_page(page)
        with page.expect_popup() as preview:
            press(page, "Preview as a rater")
        expect(preview.value.get_by_role("banner")).to_contain_text("Preview")
        page.bring_to_front()
        press(page, "Launch")
        link = page.locator("#rater-link").inner_text()

        codes = {rate_everything(new_page(link), leniency) for leniency in (0, 1, 1)}
        assert len(codes) == 3
        expect(new_page(link).locator("h1")).to_have_text("The study is complete")
        page.bring_to_front()
        expect(page.get_by_text("3 of 3 raters have finished")).to_be_visible()
        check_page(page)
        follow(page, "Raters")
        expect(page.get_by_text("attention 2/2")).to_have_count(3)
        check_page(page)

        follow(page, "Reports")
        export = download(page, "Export ratings, items and scores as CSV", tmp_path / "export.zip")
        press(page, "Make report")
        expect(page.frame_locator("iframe").locator("h1")).to_be_visible(timeout=SLOW)
        check_page(page)
        report = download(page, "HTML", tmp_path / "report.html").read_text(encoding="utf-8")
        page.get_by_text("Single files").click()
        correlations = pd.read_csv(download(page, "correlations.csv", tmp_path / "found.csv"))

    assert "Greedy against beams" in report
    with zipfile.ZipFile(export) as files:
        ratings, scores = (pd.read_csv(files.open(f"{name}.csv")) for name in ("ratings", "scores"))
    key = ["input_id", "system"]
    counting = ratings[ratings["counts"]]
    assert counting.groupby([*key, "criterion"])["rater"].nunique().tolist() == [3] * 22 * 5
    means = counting[counting["criterion"] == "fluency"].groupby(key)["value"].mean()
    found = correlations.set_index(["metric", "criterion", "level", "coefficient"])["estimate"]
    assert len(found) == 5 * 5 * 3 * 3
    expected = means.corr(scores.set_index(key)["qa_loss"])
    assert abs(found["qa_loss", "fluency", "item", "pearson"] - expected) < 1e-9
