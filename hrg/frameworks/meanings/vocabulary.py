"""Predicates of the ERG that several views treat apart. Those of one view alone are listed there."""


def listed(names: str) -> frozenset[str]:
    """Return the predicates that a text names."""
    return frozenset(names.split())


NEGATION = "neg"
NEGATIONS = listed("neg _never_a_1 _no+longer_a_1")
CONDITIONALS = listed(
    """_if_x_then _if_x _unless_p_1 _unless_x _whether_x _as+long+as_x _so+long+as_x _provided_x _provided+that_x
    _providing_x _providing+that_x _assuming_x _assuming+that_x _supposing_x _even+if_x _only+if_x _if+only_x
    _if+and+when_x _in+the+event_x _in+the+event+that_x _on+condition+that_x _should_x _whenever_x_subord
    _wherever_x_subord _in+which+case_x _else_x"""
)
"""These assert neither the main clause, `ARG1`, nor the condition, `ARG2`."""
UTTERANCES = listed("unknown discourse greet excl id addressee prpstn_to_prop fw_seq parenthetical")
"""These hold parts of an utterance together, and say nothing."""
ABSTRACT_VERBS = listed("ellipsis ellipsis_ref ellipsis_expl generic_verb")
ABSTRACT_WORDS = ABSTRACT_VERBS | listed(
    """abstr_deg generic_entity greet little-few_a manner much-many_a neg not_x_deg part_of person person_n place_n plus
    polite poss pron reason recip_pro thing time time_n times"""
)
"""These are named for no word, and yet stand for one."""
INTENSIONAL = listed(
    """_want_v_1 _need_v_1 _seek_v_1 _look_v_for _search_v_for _lack_v_1 _owe_v_1 _imagine_v_1 _wish_v_for _hope_v_for
    _require_v_of _demand_v_1 _expect_v_1 _fear_v_1 _desire_v_1 _prevent_v_from _avoid_v_1 _deny_v_to _promise_v_1
    _plan_v_1 _dream_v_about _dream_v_of _ask_v_for _wait_v_for _request_v_1 _resemble_v_1 _without_p _instead+of_p"""
)
"""What these take as an indefinite object need not exist."""
DEFINITE = listed(
    """_the_q _this_q_dem _that_q_dem _these_q_dem _those_q_dem _both_q def_explicit_q def_implicit_q def_poss_q
    proper_q pronoun_q number_q"""
)
