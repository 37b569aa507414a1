def test_phrases_from_stdin_leave_only_their_output(w2v, tmp_path):
    tokens = "".join(f"a{n} new york\n" for n in range(6))
    done = w2v("phrases", "-", "-o", "out.tok", stdin=tokens)
    assert "Joined 6 pairs" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out.tok", "out.tok.json"]
    assert (tmp_path / "out.tok").read_text() == tokens.replace("new ", "new_")


def test_phrases_cut_raw_text_first(w2v, tmp_path):
    (tmp_path / "a.txt").write_text("New York, one.\nNew York: two!\n")
    assert w2v("phrases", "a.txt", "--min-count", 2).stdout == "new_york one\nnew_york two\n"


def test_a_missing_output_folder_is_named(w2v):
    assert "no folder" in w2v("phrases", "-", "-o", "absent/out.tok", status=1).stderr
