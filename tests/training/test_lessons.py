"""The reader's training data, and what is made of it before PyTorch sees it."""

from itertools import islice

import pytest

from intent_gate.reader.inputs import Role
from training import corpus
from training.lessons import Lessons, Said

CATALOGS = corpus.read_catalogs()


def test_catalogs_are_held_out_whole_and_none_is_there_twice():
    names = [catalog.name for catalog in CATALOGS]
    assert len(set(names)) == len(names)
    assert 15 < sum(catalog.is_held_out for catalog in CATALOGS) < len(names) / 8


def test_a_mark_for_no_parameter_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "a.txt").write_text("## a\n@ go | Go.\n- to | string |\ngo [home](too)")
    with pytest.raises(ValueError, match=r"a\.txt: cannot read 'go \[home\]\(too\)'"):
        list(corpus._read(file))


def test_marks_become_the_spans_of_their_words():
    line = corpus.Line("request", corpus._parts("pay [Ana Ruiz](to) [$5](sum=5), [if it's due](!)"))
    assert Said(line).marks == [
        ("to", "ana ruiz", (1, 2)),
        ("sum", "5", (3, 3)),
        ("!", "if it's due", (4, 7)),
    ]


def test_lessons_follow_their_seed_and_teach_every_role():
    def first():
        return list(islice(Lessons(CATALOGS[:40], corpus.read_phrases(), seed=1), 20))

    lessons = first()
    assert [s.words for each in lessons for s in each.said] == [
        s.words for each in first() for s in each.said
    ]
    roles = {
        role
        for lesson in lessons
        for form in lesson.forms
        for row, present in zip(form.rows, form.present, strict=True)
        for role in form.roles(lesson.said[row], present)
    }
    assert roles >= {*Role, len(Role)}
