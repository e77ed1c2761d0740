"""Predicates of the ERG that several views treat apart. Those of one view alone are listed there."""


def listed(names: str) -> frozenset[str]:
    """Return the predicates and lemmas that a text names, for `EP.is_in`."""
    return frozenset(names.split())


NEGATION = "neg"
NEGATIONS = listed("neg _never_a_1 _no+longer_a_1")
CONDITIONALS = listed(
    """if if+and+only+if if+and+when if+only unless whether provided providing as+long+as so+long+as in+the+event
    in+which+case whenever wherever not+that would+that _for_x_cond"""
)
"""These assert neither the main clause, `ARG1`, nor the condition, `ARG2`."""
UTTERANCES = listed("unknown discourse greet excl id addressee prpstn_to_prop fw_seq parenthetical")
"""These hold parts of an utterance together, and say nothing."""
ABSTRACT_VERBS = listed("ellipsis ellipsis_ref ellipsis_expl")
ABSTRACT_WORDS = ABSTRACT_VERBS | listed(
    """abstr_deg free_relative_ever_q generic_entity greet little-few_a manner much-many_a neg not_x_deg part_of person
    person_n place_n plus polite poss pron reason recip_pro thing time time_n times"""
)
"""These are named for no word, and yet stand for one."""
INTENSIONAL = listed(
    """absence avoid demand deny desire drawing dream expect fear hope idea imagine instead+of lack need owe painting
    picture plan prevent promise request require resemble search seek statue story want wish without _ask_v_for
    _look_v_for _wait_v_for"""
)
"""What these take as an indefinite object need not exist."""
DEFINITE = listed(
    """_the_q _this_q_dem _that_q_dem _these_q_dem _those_q_dem _both_q def_explicit_q def_implicit_q def_poss_q
    proper_q pronoun_q number_q"""
)
