"""Graphs without a word order, seen through queries."""

import logicgraph as lg


def rows(corpus, pattern, *names):
    """The values of some expressions in each match, sorted."""
    table = corpus.query(pattern).group_by(*names)
    return sorted((row[:-1] for row in table.rows() for _ in range(row[-1])), key=str)


def edges(corpus):
    return rows(corpus, "edge(E, A, B)", "A.form", "E.label", "B.form")


def all_facts(corpus):
    pattern = 'node(X), attr(X, Name, Value), Name != "type"'
    return edges(corpus), rows(corpus, pattern, "X.form", "Name", "Value")


def rewritten(text, rules, format=None):
    return lg.parse(text, format).rewrite(lg.parse_rules(rules)).to_text()


def random_amr(rng, most_nodes=6, concepts="abcdefgh"):
    """A graph with re-entrancies, cycles, inverted roles and constants."""
    count, waiting = rng.randint(1, most_nodes), []

    def node(number):
        text = f"(v{number} / {rng.choice(concepts)}"
        text += rng.choice(["", " :polarity -", ' :op1 "x y"', " :quant 2 :quant 3"])
        while (waiting and number == 0) or rng.random() < 0.5:
            role = rng.choice(["ARG0", "ARG1", "ARG0-of", "mod", "domain", "consist-of"])
            is_new = waiting and rng.random() < 0.8
            text += f" :{role} {node(waiting.pop()) if is_new else f'v{rng.randrange(count)}'}"
        return text + ")"

    waiting += range(1, count)
    return node(0) + "\n\n"
