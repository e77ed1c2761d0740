"""What follows from the ERG's predicates, as far as first-order logic can say. Words not listed are ordinary."""

from hrg.frameworks.meanings.vocabulary import listed

UNIVERSAL = listed("_every_q every_q _each_q _all_q")
EXISTENTIAL = listed("_a_q _some_q some_q _some_q_indiv udef_q idiom_q_i")
MARKED = listed("_another_q _such_q _such+a_q _several_q _a+little_q")
"""Quantifiers that say *some*, and more."""
NO = listed("_no_q no_q")
NAMES = listed("named named_n")
BOTH = listed("_and_c _but_c _yet_c _plus_c _but+also_c _as+well+as_c implicit_conj")
"""Conjunctions that say each conjunct, and no more."""
COLLECTIVE = listed(
    """_meet_v_1 _gather_v_1 _marry_v_1 _married_a_to _collide_v_1 _agree_v_with _disagree_v_with _differ_v_from
    _combine_v_with _mix_v_with _merge_v_with _compare_v_with _separate_v_from _share_v_with _surround_v_1 _between_p
    _among_p _similar_a_to _different_a_than-from _alike_a_1 _equal_a_to _weigh_v_1 _cost_v_1 _total_v_1"""
)
"""What holds of a group, and not of each member."""
JOINTLY = listed("_together_p _together_a_1 _jointly_a_1 _joint_a_1 _respective_a_1 _same_a_as recip_pro")
"""With one of these in the sentence, any predicate may be collective."""

ENTAILED = {
    **dict.fromkeys(listed("_because_x _although_p_1 _though_p_1 _even+though_x _so_x _whereas_x"), ("ARG1", "ARG2")),
    **dict.fromkeys(
        listed(
            """_also_a_1 _too_a_also-2 _however_a_1 _really_a_1 _actual_a_1 _indeed_a_1 _therefore_a_1 _thus_a_1
            _fortunate_a_1 _unfortunate_a_1 _final_a_1 _true_a_of"""
        ),
        ("ARG1",),
    ),
    **dict.fromkeys(listed("_know_v_1 _regret_v_1 _realize_v_1 _discover_v_1 _notice_v_1"), ("ARG2",)),
}
"""The clauses that hold if the whole does, provided that a verb's are finite statements."""
ENTAILED_IN_THE_PAST = {
    **dict.fromkeys(listed("_when_x_subord _after_x_h _while_p_1 _while_x"), ("ARG1", "ARG2")),
    **dict.fromkeys(listed("_before_x_h _until_x_h _in+order+to_x subord"), ("ARG1",)),
}
"""In the present, these may be about a habit."""

HEDGES = listed(
    """almost nearly hardly barely scarcely rare seldom alleged supposed reported apparent probable possible perhaps
    maybe virtual practical seeming purported ostensible presumable potential hypothetical theoretical nominal only
    just mere half part partial partly always usual often sometimes general normal typical most mostly ever neg not
    no+longer instead instead+of rather+than far+from short+of except according+to"""
)
"""Lemmas of modifiers that cannot be dropped from a verb, or under which its other modifiers cannot."""
INTENSIFIERS = listed(
    "very really extreme extremely quite real truly highly still already now again at+least more+than over times plus"
)
"""Lemmas of the adverbs that can be dropped from an adjective, a preposition or a number."""
PRIVATIVE = listed(
    """alleged apparent artificial aspiring counterfeit ex- fake false fictional fictitious former future hypothetical
    imaginary likely mock mythical non- past phony plastic possible potential presumed previous probable prospective
    pseudo- purported putative quasi reputed self-styled so-called stuffed supposed suspected toy virtual would-be"""
)
"""Lemmas of the modifiers with which a noun does not apply: a fake gun is no gun."""
RELATIVE = listed(
    """average bad beautiful big cheap clever competent deep excellent expensive experienced famous fast good great
    heavy high huge large light little long low narrow new old perfect poor quick short skilful skilled skillful slow
    small strong talented tall terrible thick thin tiny typical weak wide young"""
)
"""Lemmas of the adjectives whose standard the noun sets: a small elephant is no small animal."""
RANKING = listed("superl ord _only_a_1 _last_a_1 _next_a_1 _first_a_1 _sole_a_1 _main_a_1 _favorite_a_1")
"""Modifiers that choose among all that the rest of the phrase describes."""
