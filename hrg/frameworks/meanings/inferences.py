"""What follows from the ERG's predicates, as far as first-order logic can say. Words not listed are ordinary."""

from hrg.frameworks.delphin import MODIFIED, is_conjunction
from hrg.frameworks.meanings.nodes import EP
from hrg.frameworks.meanings.vocabulary import INTENSIONAL, listed

IDENTITY, EXISTENCE = "_be_v_id", "_be_v_there"
UNIVERSAL = listed("_every_q every_q _each_q _all_q")
EXISTENTIAL = listed("_a_q _some_q some_q _some_q_indiv udef_q idiom_q_i")
MARKED = listed("_another_q _such_q _such+a_q _a+little_q")
"""Quantifiers that say *some*, and more."""
NO = listed("_no_q no_q")
NAMES = listed("named named_n")
BOTH = listed("_and_c _but_c _yet_c _plus_c _but+also_c _as+well+as_c implicit_conj")
"""Conjunctions that say each conjunct, and no more."""
_COLLECTIVE = listed(
    """agree alike among between collide combine compare cost differ different disagree equal gather marry meet merge
    mix separate share similar surround total weigh"""
)
"""What holds of a group, and not of each member."""
JOINTLY = listed("together _joint_a_1 respective same recip_pro")
"""With one of these in the sentence, any predicate may be collective."""

_ENTAILED = {
    **dict.fromkeys(listed("_because_x _although_p_1 _though_p_1 _so_x _whereas_x"), ("ARG1", "ARG2")),
    **dict.fromkeys(
        listed(
            """_also_a_1 _too_a_also-2 _however_a_1 _really_a_1 _actual_a_1 _indeed_a_1 _therefore_a_1 _thus_a_1
            _fortunate_a_1 _unfortunate_a_1 _final_a_1 _then_a_1 _still_a_disc _true_a_of"""
        ),
        ("ARG1",),
    ),
    **dict.fromkeys(listed("_know_v_1 _regret_v_1 _realize_v_1 _discover_v_1 _notice_v_1"), ("ARG2",)),
}
"""The clauses that hold if the whole does, provided that a verb's are finite statements."""
_ENTAILED_IN_THE_PAST = {
    **dict.fromkeys(listed("_when_x_subord _after_x_h _while_p_1 _while_x"), ("ARG1", "ARG2")),
    **dict.fromkeys(listed("_before_x_h _until_x_h _in+order+to_x subord"), ("ARG1",)),
}
"""In the present, these may be about a habit."""

_HEDGES = listed(
    """according+to almost ever except far+from half instead instead+of just maybe neg no+longer not often only part
    perhaps rather+than seldom short+of sometimes always hardly nearly mostly partly"""
) | {
    form
    for adjective in listed(
        """alleged apparent bare general hypothetical mere nominal normal ostensible partial possible potential
        practical presumable probable purported rare reported scarce seeming supposed theoretical typical usual
        virtual"""
    )
    for form in (adjective, f"{adjective}ly".replace("blely", "bly"))
}
"""Modifiers that cannot be dropped from a verb, or under which its other modifiers cannot."""
_UNREAL = listed(
    """account cartoon daydream dream fable fantasy fiction film hallucination imagination legend mind movie myth
    nightmare novel opinion principle scenario script simulation story tale theory version view vision"""
)
"""What happens *in* one of these need not happen."""
_INTENSIFIERS = listed(
    "very really extreme extremely quite real truly highly still already now again at+least more+than over times plus"
)
"""The adverbs that can be dropped from an adjective, a preposition or a number."""
PRIVATIVE = listed(
    """alleged apparent artificial aspiring counterfeit ex fake false fictional fictitious former future hypothetical
    imaginary likely mock mythical non past phony plastic possible potential presumed previous probable prospective
    pseudo purported putative quasi reputed self-styled so-called stuffed supposed suspected toy virtual would-be"""
)
"""The modifiers with which a noun does not apply: a fake gun is no gun."""
RELATIVE = listed(
    """average bad beautiful big cheap clever competent deep excellent expensive experienced famous fast good great
    heavy high huge large light little long low narrow new old perfect poor quick short skilful skilled skillful slow
    small strong talented tall terrible thick thin tiny typical weak wide young compound of of_p poss"""
)
"""The modifiers that depend on the noun: a small elephant is no small animal, nor my friend my teacher."""
_MAKING = listed("bake build compose construct create design develop draw knit make paint produce write")
"""The verbs whose object exists only once they are done."""
RANKING = listed("superl ord _only_a_1 _last_a_1 _next_a_1 _first_a_1 _sole_a_1 _main_a_1 _favorite_a_1")
"""Modifiers that choose among all that the rest of the phrase describes."""
_QUANTITIES = listed("card much-many_a little-few_a several a+few")


def time_of(node: EP) -> str:
    """Return tense, aspect and mood as one name, since *was building* does not entail *built*."""
    values = node.properties
    aspects = [name.lower() for name in ("PERF", "PROG") if values.get(name) == "+"]
    mood = ["subjunctive"] * (values.get("MOOD") == "subjunctive")
    return "".join([values["TENSE"], *aspects, *mood] if node.is_tensed else aspects)


def _modifiers(node: EP) -> list[EP]:
    return [each for each in node.holders if each.roles.get(MODIFIED) is node and not is_conjunction(each.label)]


def is_hedge(modifier: EP) -> bool:
    """Tell whether a verb does not follow from itself with this modifier: *almost won*, *untied*, *flew in a dream*."""
    is_unreal = modifier.is_in(("in", "under")) and modifier.roles.get("ARG2", modifier).is_in(_UNREAL)
    return modifier.is_prefix or modifier.is_in(_HEDGES) or is_unreal


def can_drop(modifier: EP) -> bool:
    """Tell whether an adjective, a preposition or a number follows from itself with this modifier."""
    is_place_or_time = modifier.part_of_speech == "p" or modifier.label == "loc_nonsp"
    return (is_place_or_time or modifier.is_in(_INTENSIFIERS)) and not (is_hedge(modifier) or _modifiers(modifier))


def is_entailed(node: EP, role: str) -> bool:
    """Tell whether the clause in a role holds if the whole does."""
    values = node.roles[role].properties
    if values.get("TENSE") == "past" and role in _ENTAILED_IN_THE_PAST.get(node.label, ()):
        return True
    is_statement = values.get("SF") == "prop" and node.roles[role].is_tensed
    return role in _ENTAILED.get(node.label, ()) and (is_statement or not node.is_verb)


def has_upper_limit(noun: EP) -> bool:
    """Tell whether a noun's quantity says more than that there are so many: *few*, *zero*, *at most three*."""
    quantities = [each for each in _modifiers(noun) if each.is_in(_QUANTITIES)]
    return any(
        each.label == "little-few_a" or each.constant == "0" or not all(map(can_drop, _modifiers(each)))
        for each in quantities
    )


def is_collective(holder: EP, group: EP) -> bool:
    """Tell whether a predicate is about a coordination as a whole: *Kim and Sandy met*, or *are a couple*."""
    other = holder.roles.get("ARG2", group)
    is_plural = other.properties.get("NUM") == "pl" and other.part_of_speech == "n"
    return holder.is_in(_COLLECTIVE) or (holder.label in (IDENTITY, "appos") and other is not group and not is_plural)


def is_nonspecific(noun: EP, users: list[EP], *, is_bare: bool) -> bool:
    """Tell whether an indefinite may be about no individual: *wants a pony*, *dog house*, *dogs bark*.

    `users` have it as an argument, outside its own phrase.
    """
    takers = [each for each in users if each.is_instance or each.roles.get(MODIFIED) is not noun]
    takers += [each.roles.get(MODIFIED, each) for each in takers if each.is_in(("of", "for", "about"))]
    if any(each.label == "compound" or each.is_in(INTENSIONAL) for each in takers):
        return True
    if any(each.is_in(_MAKING) and each.is_verb and time_of(each) not in ("past", "presperf") for each in takers):
        return True
    if not is_bare or noun.part_of_speech != "n" or any(each.is_in(_QUANTITIES) for each in _modifiers(noun)):
        return False
    habits = [each for each in users if time_of(each) == "pres" or (each.is_verb and not time_of(each))]
    return any(each.label != EXISTENCE and not (each in takers and each.is_in((IDENTITY, "have"))) for each in habits)
