# Beyond the paper: exact answers about the two decoding spaces, and the diversity of their lists.

EXACT_MASS, SEARCH_ERRORS = STUDY.analysis.exact_mass, STUDY.analysis.search_errors
EXACT_SETS = SWEPT or [name for name in STUDY.test_sets if STUDY.sets[name].terms]
if (EXACT_MASS or SEARCH_ERRORS) and not EXACT_SETS:
    key = "exact_mass" if EXACT_MASS else "search_errors"
    raise SystemExit(f"config: analysis.{key}: this needs a test set with terms")


def exact_job(name):
    """What to ask about one set: each analysis's settings, and those of its systems."""
    systems, job = STUDY.systems_for(name), {}
    for key, settings, wanted in (
        ("mass", EXACT_MASS, ["lexmap"]),
        ("errors", SEARCH_ERRORS, SEARCH_ERRORS and SEARCH_ERRORS.systems),
    ):
        if settings and (own := {s: systems[s].plain() for s in systems if s in wanted}):
            job[key] = settings.plain() | {"systems": own}
    return job


def exact_models(wildcards):
    jobs = exact_job(wildcards.set).values()
    kinds = {system["model"] for job in jobs for system in job["systems"].values()}
    return {kind: model_folder(STUDY.pair_of(wildcards.set), kind) for kind in sorted(kinds)}


def exact_answers(key):
    return [f"{OUT}/exact/{name}.{key}.jsonl" for name in EXACT_SETS if key in exact_job(name)]


def varied_lists():
    """The first seed's lists of the systems that keep more than one candidate."""
    lists = [path for path in nbest_lists(STUDY.test_sets) if ".beam1." not in path]
    return [path for path in lists if path.endswith(f".seed{STUDY.seeds[0]}.jsonl")]


EXACT_TABLES = ["exact_mass", "rescoring"] if exact_answers("mass") else []
EXACT_TABLES += ["search_errors"] if exact_answers("errors") else []
DIVERSITY_TABLES = ["diversity_systems"] if varied_lists() else []
DIVERSITY_TABLES += ["diversity"] if SWEPT else []


rule exact_answers:
    """Both analyses that run a model, in one job, because loading PyTorch takes seconds."""
    input:
        unpack(exact_models),
        examples=f"{OUT}/sets/{{set}}.jsonl",
    output:
        mass=f"{OUT}/exact/{{set}}.mass.jsonl",
        errors=f"{OUT}/exact/{{set}}.errors.jsonl",
    resources:
        device=STUDY.compute.device,
        gpu_jobs=1,
    params:
        job=lambda w: exact_job(w.set),
        pair=lambda w: STUDY.pair_of(w.set),
        code=[DECODING_CODE, revision("lexmap.study.analyses.exact.search")],
    script:
        "../scripts/exact_answers.py"


rule exact_mass:
    """The share of the terms' probability that a beam holds, and what LexMAP's score misses."""
    input:
        answers=exact_answers("mass"),
    output:
        shares=reported(table_file("exact_mass"), "exact", "Share of the exact probability"),
        rescoring=reported(table_file("rescoring"), "exact", "What LexMAP's score misses"),
    params:
        settings={"beams": EXACT_MASS and EXACT_MASS.beams, "bootstrap": BOOTSTRAP},
        code=analysis_revision("exact_mass", "answers"),
    script:
        "../scripts/exact_mass.py"


rule search_errors:
    """How often each beam misses the most probable output, and how short that output is."""
    input:
        answers=exact_answers("errors"),
    output:
        table=reported(table_file("search_errors"), "errors", "Search errors"),
    params:
        settings={"beams": SEARCH_ERRORS and SEARCH_ERRORS.beams, "bootstrap": BOOTSTRAP},
        code=analysis_revision("search_errors", "answers"),
    script:
        "../scripts/search_errors.py"


rule diversity:
    """Distinct n-grams and self-BLEU, of each system's lists and across the sweep."""
    input:
        systems=varied_lists(),
        sweep=sweep_lists(SWEPT),
    output:
        systems=reported(table_file("diversity_systems"), "diversity", "Diversity of each system"),
        sweep=table_file("diversity"),
        contrasts=table_file("diversity_contrasts"),
    params:
        settings={"sentences": STUDY.analysis.diversity.sentences, "bootstrap": BOOTSTRAP},
        code=analysis_revision("diversity", "contrasts"),
    script:
        "../scripts/diversity.py"
