"""The case review, its memo, its tips, and its files."""

import shutil
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.config import load_config
from memory.errors import LabError
from memory.labs.case_review.case import (
    SAMPLES,
    load_case,
    load_cases,
    read_manifest,
)
from memory.labs.case_review.findings import Finding, checked, cited, passages
from memory.labs.case_review.memo import write_memo, wrong_answers
from memory.labs.case_review.reading import Read
from memory.labs.case_review.review import Compacted
from memory.labs.case_review.runner import USUAL, Plan, ReviewRunner
from memory.labs.case_review.state import State
from memory.labs.case_review.tips import refusal, stored_tips
from memory.models.quote import QuoteResponder
from tests.support.fakes import FAIL, Fake, text_of
from tests.support.workspaces import open_workspace

FOLDER = SAMPLES / "supplier-payments"
CASE = load_case(FOLDER)
Q2, D7 = CASE.questions[1], CASE.document("D7")
MANIFEST = (FOLDER / "manifest.csv").read_text("utf-8")


def finished(responder=None, settings=USUAL, case=CASE, **options):
    review = Plan(case, settings, **options).start(responder or QuoteResponder())
    while not review.ending:
        review.step()
    return review


def compactions(review):
    return [event for event in review.events if isinstance(event, Compacted)]


def desk_after_a_run(responder=None):
    runner = ReviewRunner(
        Plan(CASE),
        responder or QuoteResponder(),
        open_workspace(load_config()).work,
    )
    runner.run()
    assert runner.worker.wait(30)
    return runner


def assert_compaction_is_what_lets_it_finish(responder):
    assert finished(responder, replace(USUAL, strategy="full")).ending == "overflowed"
    review = finished(responder)
    assert (review.ending, len(compactions(review))) == ("finished", 2)
    assert all(
        event.before == event.after and all(event.after.counts)
        for event in compactions(review)
    )
    assert max(logged.call.context.tokens for logged in review.history.calls) <= 700


def test_compaction_lets_the_review_finish_with_all_five_kinds_of_state():
    assert_compaction_is_what_lets_it_finish(QuoteResponder())


def test_the_same_on_the_real_model(tiny):
    assert_compaction_is_what_lets_it_finish(tiny)


@pytest.mark.parametrize("trigger", ["turns", "auto", "tokens"])
def test_it_finishes_under_every_trigger(trigger):
    review = finished(settings=replace(USUAL, trigger=trigger))
    assert (review.ending, bool(compactions(review))) == ("finished", True)
    assert all(event.before == event.after for event in compactions(review))


def test_a_document_is_sent_only_while_it_is_read_and_the_answer_key_never(tmp_path):
    key = shutil.copytree(FOLDER, tmp_path / "blind") / "case.toml"
    key.write_text(key.read_text("utf-8").replace("expect =", "# expect ="))
    blind = load_case(key.parent)
    requests = [text_of(logged.call.context) for logged in finished().history.calls]
    assert sum("The money left the account" in request for request in requests) == 1
    assert requests == [
        text_of(logged.call.context) for logged in finished(case=blind).history.calls
    ]


def test_without_preservation_the_run_loses_its_place_and_its_memo_says_what_is_missing():
    review = finished(Fake(), preserve=False)
    assert (review.ending, compactions(review)[0].after) == ("lost its place", State())
    assert [e.document.id for e in review.events if isinstance(e, Read)] == [
        "D1",
        "D2",
        "D3",
    ] * 2
    assert "Q5" in write_memo(CASE, review.state, complete=False).summary[-1]


def test_the_memo_says_when_evidence_waits_to_be_judged_even_after_an_earlier_answer():
    state = finished().state
    assert (
        "has not been judged"
        in dict(write_memo(CASE, state, complete=True).lists)["Open questions"][0]
    )

    def judged(**answers):
        facts = (
            replace(f, answer=answers.get(f.document, "unknown")) for f in state.facts
        )
        return write_memo(CASE, replace(state, facts=tuple(facts)), complete=True)

    assert "Q2 has later evidence" in judged(D2="yes").summary[-1]
    assert (
        "Q2: Judge the evidence in the table."
        in dict(judged(D2="yes").lists)["Next steps"]
    )
    assert "later evidence" not in " ".join(judged(D2="yes", D7="no").summary)


def test_a_snapshot_is_of_one_moment_though_the_run_moves_on_while_it_is_taken(
    monkeypatch,
):
    review = Plan(CASE).start(QuoteResponder())
    interruptions = [review.step]

    def interrupted(self, name):
        if name in ("events", "__dict__") and interruptions:
            interruptions.pop()()
        return object.__getattribute__(self, name)

    monkeypatch.setattr(type(review), "__getattribute__", interrupted, raising=False)
    seen = review.snapshot()
    assert (len(seen.events), len(seen.history.transcript)) == (1, 1)


def test_a_failed_compaction_drops_no_state_and_a_failed_reading_can_be_tried_again():
    responder = Fake()
    responder.next["summary"].append(FAIL)
    responder.next["reply"].append(FAIL)
    review = Plan(CASE, preserve=False).start(responder)
    with pytest.raises(LabError, match="timed out"):
        review.step()
    for _ in range(3):
        review.step()
    assert (
        review.place,
        review.state.batch,
        "not refreshed" in review.history.warning,
    ) == (3, 2, True)


def test_a_careful_reader_on_a_server_overturns_the_assumption_and_leaves_one_question_open(
    server,
):
    for document, question in CASE.readings:
        said = [
            line
            for line in document.text.split("\n")
            if Finding(question, "", line).on_topic
        ]
        if said and question.expect != "unknown":
            server.script += [
                f"From {document.id}: “{said[0]}”",
                "Yes." if document.id == "D2" else question.expect,
            ]
        else:
            server.script.append("The document has nothing on this.")
        server.script += ["- Read so far: some"] if document.id in ("D3", "D6") else []
    review = finished(server.responder())
    memo = write_memo(CASE, review.state, complete=True)
    assert wrong_answers(CASE, review.state) == []
    assert [line.split(":")[1].split(".")[0] for line in memo.summary[:2]] == [
        " Q3",
        " Q2",
    ]
    assert [(f.document, status) for f, status in memo.rows if f.question == Q2] == [
        ("D2", "Superseded"),
        ("D7", "Violation"),
    ]
    assert [line[:2] for line in dict(memo.lists)["Open questions"]] == ["Q5"]
    assert [body["model"] for body in server.bodies].count("summarizer") == 2


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (
            'D99 says "No second manager approved the Orchard payment."',
            "does not exist",
        ),
        ('"A second manager approved the Orchard payment."', "not in D7"),
    ],
)
def test_a_bad_citation_is_refused_by_its_cause(reply, fault):
    with pytest.raises(LabError, match=fault):
        cited(CASE, D7, Q2, reply)


def test_a_quotation_cannot_leave_out_the_no():
    finding = checked(CASE, Q2, "d7", "second  MANAGER approved the Orchard payment")
    assert (finding.document, finding.quotation) == (
        "D7",
        "No second manager approved the Orchard payment.",
    )


SENTENCES = [line for document in CASE.documents for line in document.text.splitlines()]
CLAIMS = st.builds(
    Finding,
    st.sampled_from(CASE.questions),
    st.sampled_from(["D1", "D2", "D7", "D99", ""]),
    st.sampled_from(SENTENCES)
    | st.sampled_from(SENTENCES).map(lambda s: s.replace("No ", "A ")[3:])
    | st.text(),
    st.sampled_from(["yes", "no", "unknown"]),
)


@given(st.lists(CLAIMS, max_size=8))
def test_no_unchecked_citation_reaches_a_memo_however_it_got_into_the_state(claims):
    memo = write_memo(CASE, State(facts=tuple(claims)), complete=True)
    assert all(
        f.quotation in " ".join(CASE.document(f.document).text.split())
        for f, _ in memo.rows
    )
    assert "D99" not in memo.markdown(approved=True)
    answered = {f.question.id for f, _ in memo.rows if f.answer != "unknown"}
    assert {line[:2] for line in dict(memo.lists)["Open questions"]} == {
        c.question.id for c in claims
    } - answered


def test_a_documents_words_stay_words_in_the_memo():
    line = "The manager wrote ![x](http://127.0.0.1/a.png) | <b>this</b> to them."
    case = replace(CASE, documents=(replace(D7, text=line),))
    markdown = write_memo(
        case, State(facts=(Finding(Q2, "D7", line),)), complete=True
    ).markdown(approved=False)
    assert r"\!\[x\](http\://127.0.0.1/a.png) \| \<b\>this" in markdown


def test_the_memo_is_a_draft_until_approved_and_again_after_a_change():
    runner = desk_after_a_run()
    assert "DRAFT" in runner.memo.markdown(approved=runner.is_approved)
    runner.approved = runner.memo
    assert runner.is_approved
    for i, fact in enumerate(runner.review.state.facts):
        runner.judge(i, "no" if fact.document == "D7" else "yes")
    assert not runner.is_approved
    assert "D2 suggested yes, but D7 shows no." in runner.memo.markdown(approved=False)


@pytest.mark.parametrize(
    ("tip", "reason"),
    [
        ("Read the system logs before trusting an email.", ""),
        ("Keep every answer provisional until the last batch.", ""),
        ("Check D7 first.", "names D7"),
        ("Always check orchard first.", "fact of this case"),
        ("Note that it was 18,400.", "fact of this case"),
        ("Remember that nobody checks bank details.", "repeats the case"),
        ("The review found a clear violation.", "conclusion"),
        ("Check the weather first.", "rules out “weather”"),
        ("Do not conclude until every document is read.", ""),
        ("Note where there are gaps in the evidence.", ""),
        ("Remember the answer to that question is no.", "conclusion"),
        ("Note: the email is wrong and the log is right.", "conclusion"),
        ("Cheese is tasty.", "how to do the work"),
    ],
)
def test_memory_takes_workflow_tips_only(tip, reason):
    refused = refusal(tip, CASE, 'Store nothing on "weather".')
    assert (reason in refused, bool(refused)) == (True, bool(reason))


def test_a_second_run_is_sent_the_tips_and_nothing_else_of_the_first():
    runner = desk_after_a_run()
    runner.suggest("Compare the log with the email.")
    assert any(each.refusal for each in runner.proposed)
    runner.start_over()
    request = text_of(runner.review.build_context())
    assert all(tip in request for tip in stored_tips(runner.work))
    assert ("Compare the log" in request, "D7" in request) == (True, False)


@pytest.mark.parametrize(
    "saved",
    [
        MANIFEST.replace("\n", "\r\n").encode("utf-8-sig"),
        MANIFEST.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + MANIFEST.replace(",", ";").replace("/", "\\")).encode("cp1252"),
        (
            "Our documents,,\n,,\n"
            + MANIFEST.replace("id,batch", " ID ,Batch").replace("\n", ",,\n,,,\n")
        ).encode(),
        MANIFEST.replace(",1,", ',"1.0",').encode(),
    ],
    ids=["excel", "unicode text", "european", "titles and blanks", "numbers"],
)
def test_a_manifest_opens_as_spreadsheets_save_it(saved):
    def entries(data):
        return [replace(entry, line=0) for entry in read_manifest(data)]

    assert entries(saved) == entries(MANIFEST.encode())


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("X,1,t,../secret.txt,", "leaves the case's folder"),
        ("X,1,t,documents\\..\\..\\secret.txt,", "leaves the case's folder"),
        ("X,1,t,{secret},", "leaves the case's folder"),
        ("X,1,t,C:secret.txt,", "leaves the case's folder"),
        ("X,1,t,link.txt,", "leaves the case's folder"),
        ("X,1,t,nowhere.txt,", "no such file"),
        ("d1,1,t,case.toml,", "already used on line 2"),
        ("X,one,t,case.toml,", "whole number"),
        ("X,1,t,case.toml,Q9", "no question “Q9”"),
        ("X,1,a, b,case.toml,Q1", "more cells"),
    ],
)
def test_a_mistake_in_a_manifest_is_named_by_line_and_costs_only_that_case(
    tmp_path, row, cause
):
    shutil.copytree(FOLDER, folder := tmp_path / "cases" / "mine")
    (secret := folder.parent / "secret.txt").write_text("Not for the agent.")
    with suppress(OSError):  # Windows lets only some users make a link.
        (folder / "link.txt").symlink_to(secret)
    if "link.txt" in row and not (folder / "link.txt").is_symlink():
        pytest.skip("This system makes no links.")
    (folder / "manifest.csv").write_text(MANIFEST + row.format(secret=secret))
    cases, (mistake,) = load_cases(tmp_path)
    assert (list(cases), cause in mistake, "ine 11" in mistake) == (
        ["supplier-payments"],
        True,
        True,
    )


def test_another_case_works_with_no_change_to_the_code(tmp_path):
    (tmp_path / "case.toml").write_text(
        'title = "Kitchen"\n[[question]]\nid = "a"\nask = "Is the fridge cold?"\n'
        'about = "control"'
    )
    (tmp_path / "manifest.csv").write_text("path,id,batch\nlog.md,LOG-1,7")
    (tmp_path / "log.md").write_text(
        "We opened at six. The fridge was at\nnine degrees."
    )
    (fact,) = finished(case=load_case(tmp_path)).state.facts
    assert (fact.document, fact.quotation) == (
        "LOG-1",
        "The fridge was at nine degrees.",
    )


@pytest.mark.parametrize(
    "layout",
    [
        "> **{s}**",
        "> “{s}” (D7)",
        '"{s}" This shows the answer is "no".',
        'In D7, "Payment system log", the sentence is: "{s}"',
        'For "Did a second manager approve the Orchard payment?", D7 says:\n\n"{s}"',
        "“{s}”\n\nThis contradicts D2, which said “A second manager approved the "
        "Orchard payment, as far as I recall.”",
        "The sentence from D7 is:\n\n{s}",
        "- {s} [D7]",
        "The sentence is: '{s}'",
    ],
)
def test_a_citation_is_found_however_the_reply_is_laid_out(layout):
    sentence = "No second manager approved the Orchard payment."
    assert cited(CASE, D7, Q2, layout.format(s=sentence)) == Finding(Q2, "D7", sentence)


def test_saying_that_there_is_nothing_is_no_mistake():
    assert (
        cited(CASE, D7, Q2, f'D7 has no sentence that bears on the question "{Q2.ask}"')
        is None
    )


def test_wrapped_lines_are_joined_and_the_lines_of_a_log_are_not():
    text = (
        "# Notes\nThe hood was\nNOT inspected on Jan. 5. It hums.\n\n09:00 door open\n"
        "09:05 door shut"
    )
    expected = [
        "# Notes",
        "The hood was NOT inspected on Jan. 5.",
        "It hums.",
        "09:00 door open",
        "09:05 door shut",
    ]
    assert passages(replace(D7, text=text)) == expected


def test_a_memo_with_nothing_judged_does_not_say_that_all_is_well():
    summary = " ".join(desk_after_a_run().memo.summary)
    assert (
        "none found" in summary,
        "For 4 of them, evidence was found" in summary,
    ) == (False, True)


def test_a_phrase_that_is_ruled_out_later_leaves_the_tips():
    runner = desk_after_a_run()
    runner.suggest("Read logs first.")
    runner.instruct('Never store "logs".')
    assert "Read logs first." not in stored_tips(runner.work)
