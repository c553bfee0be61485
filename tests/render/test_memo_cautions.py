"""The memo is the page that an applicant takes home, so no caution is left off it."""

import pypdfium2

from siteanalysis import write_report
from tests.builders import line, rectangle


def squeezed(text):
    return "".join(filter(str.isalnum, text))


def test_every_caution_and_question_is_on_its_one_page(job, tmp_path):
    for key in ("wetlands", "floodplain"):
        job.layers[key] = job.shapes(key, rectangle(30, 30, x=95))
    job.layers["boundary"] = job.shapes("village", rectangle(1000, 1000, x=500))
    job.layers["roads"] = job.shapes("roads", line((130, -300), (130, 300)))
    job.site = {"boundary": job.site["boundary"]}
    job.proposal = {
        "impervious": job.shapes("roof", rectangle(20, 120, x=95)),
        "longest_drive_ft": 90,
        "exemption": "commerce_building",
    }
    result = write_report(job.write(), tmp_path / "out", memo_only=True)
    [page] = pypdfium2.PdfDocument(tmp_path / "out" / "memo.pdf")
    printed = squeezed(page.get_textpage().get_text_range())
    triggers = [finding for finding in result.findings if finding.kind == "trigger"]
    cautions = [
        *(each.words for each in result.warning_details),
        *(note for finding in triggers for note in finding.notes),
    ]
    assert len(result.warnings) > 3
    assert len(result.questions) > 4
    assert "proposal." not in printed
    questions = [each.words for each in result.question_details]
    for sentence in [*cautions, *questions, "Claimed, but it holds only with"]:
        assert squeezed(sentence) in printed
