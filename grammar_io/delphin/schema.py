"""The standard relations of an [incr tsdb()] profile, for one that is made from nothing."""

from delphin import tsdb

_RELATIONS = {
    "item": """i-id:key i-origin:s i-register:s i-format:s i-difficulty i-category:s i-input:s i-tokens:s i-gloss:s
        i-translation:s i-wf i-length i-comment:s i-author:s i-date:d""",
    "analysis": "i-id:key a-position:s a-instance:s a-category:s a-function:s a-domain:s a-tag:s a-comment:s",
    "phenomenon": """p-id:key p-name:s p-supertypes:s p-presupposition:s p-interaction:s p-purpose:s p-restrictions:s
        p-comment:s p-author:s p-date:d""",
    "parameter": "ip-id:key position:s attribute:s value:s instance:s pa-comment:s",
    "set": "s-id:key p-id:partial s-author:s s-date:d",
    "item-phenomenon": "ip-id:key i-id:key p-id:key ip-author:s ip-date:d",
    "item-set": "i-id:partial s-id:key polarity",
    "run": """run-id:key run-comment:s platform:s protocol tsdb:s application:s environment:s grammar:s avms sorts
        templates lexicon lrules rules user:s host:s os:s start:d end:d items status:s""",
    "parse": """parse-id:key run-id:key i-id:key ninputs p-input:s ntokens p-tokens:s readings first total tcpu tgc
        treal words l-stasks p-ctasks p-ftasks p-etasks p-stasks aedges pedges raedges rpedges tedges eedges ledges
        sedges redges unifications copies conses symbols others gcs i-load a-load date:d error:s comment:s""",
    "result": """parse-id:key result-id time r-ctasks r-ftasks r-etasks r-stasks size r-aedges r-pedges derivation:s
        surface:s tree:s mrs:s flags:s""",
    "rule": "parse-id:key rule:s filtered executed successes actives passives",
    "output": """i-id:key o-application:s o-grammar:s o-ignore:s o-wf o-gc o-derivation:s o-surface:s o-tree:s o-mrs:s
        o-edges o-user:s o-date:d""",
    "edge": """e-id:key parse-id:key e-label:s e-type e-status e-start e-end e-score:s e-daughters:s e-parents:s
        e-alternates:s""",
    "tree": "parse-id:key t-version t-active:key t-confidence t-author:s t-start:d t-end:d t-comment:s",
    "decision": "parse-id:key t-version d-state d-type d-key:s d-value:s d-start d-end d-date:d",
    "preference": "parse-id:key t-version result-id",
    "update": "parse-id:key t-version u-matches u-mismatches u-new u-gin u-gout u-pin u-pout u-in u-out",
    "fold": """f-id:key f-train f-trains:s f-test f-tests:s f-events f-features f-environment:s f-iterations f-etime
        f-estimation:s f-accuracy:s f-extras:s f-user:s f-host:s f-start:d f-end:d f-comment:s""",
    "score": "parse-id:key result-id score-start score-end score-id learner:s rank score:s",
}
_TYPES = {
    "": (":integer", []),
    "key": (":integer", [":key"]),
    "partial": (":integer", [":key", ":partial"]),
    "s": (":string", []),
    "d": (":date", []),
}
"""What the mark after a field's name stands for."""

STANDARD = {
    relation: [tsdb.Field(name, *_TYPES[mark]) for name, _, mark in (each.partition(":") for each in fields.split())]
    for relation, fields in _RELATIONS.items()
}
