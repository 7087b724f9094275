"""What a newcomer is told after a likely mistake."""

import pytest

import logicgraph as lg


@pytest.mark.parametrize("pattern", ["all { _[] }", "X[], all { _[] }", "X[], N = all { _[] }"])
def test_a_bare_all(pattern):
    with pytest.raises(lg.RuleError, match=r"count all .* not all"):
        lg.parse("(S (X a))").query(pattern)


@pytest.mark.parametrize("text", ["The goat ate.\n", "\ufeff# A title\r\n\r\nIt slept"])
def test_prose(save, text):
    path = save("texts/a.txt", text)
    for corpus in path, path.parent:
        with pytest.raises(lg.LogicGraphError, match="logicgraph parse"):
            lg.read(corpus)


@pytest.mark.parametrize("function", [str.upper, len, lambda word: word.lower(), lambda w: w[:1]])
def test_a_function_of_one_word(function):
    def found(compute):
        rules = lg.parse_rules("p(X, V) :- X[], V = f(X.form).", functions={"f": compute})
        return [match["V"] for match in lg.parse("(S (X ab) (X Cd))").query("p(X, V)", rules)]

    with pytest.raises(lg.RuleError, match=r"lambda \*columns: map\(function, \*columns\)"):
        found(function)
    assert found(lambda *columns: map(function, *columns)) == [
        str(function(w)) for w in ("ab", "Cd")
    ]
