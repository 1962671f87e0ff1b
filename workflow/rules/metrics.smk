"""Neural metrics: fetch and try each checkpoint before training, then score the n-best lists."""


def target_language(pair):
    return pair.split("-")[1]


def scorer_name(metric, pair):
    """Perplexity has a model for each target language. The other metrics have one for all."""
    return f"{metric}-{target_language(pair)}" if metric == "perplexity" else metric


try:
    SCORERS = {
        scorer_name(metric, pair): STUDY.metrics.recipe(metric, target_language(pair))
        for metric in STUDY.metrics.enabled
        for pair in STUDY.pairs
    }
except LexmapError as error:
    sys.exit(str(error))


def metric_checks():
    """Files that exist once every metric of the config has been fetched and has run."""
    return [f"{OUT}/scorers/{name}.json" for name in SCORERS]


def metric_scores(sets):
    return [
        f"{OUT}/scores/{metric}/{name}.jsonl" for metric in STUDY.metrics.enabled for name in sets
    ]
