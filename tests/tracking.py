"""Sweeps logged by the real MLflow."""

GOOD = {"y": [1, 0, 1, 0] * 5, "s": [0.9, 0.2, 0.8, 0.3] * 5}
POOR = {"y": [1, 0, 1, 0] * 5, "s": [0.9, 0.7, 0.5, 0.2] * 5}


def log_sweeps(uri):
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    experiment, clock = client.create_experiment("rain"), iter(range(1000, 10**6, 1000))

    def log(name, parent=None, table=None, status="FINISHED", **params):
        tags = {"mlflow.parentRunId": parent} if parent else {}
        run = client.create_run(experiment, next(clock), tags, name).info.run_id
        for key, value in {"data": "seattle", **params}.items():
            client.log_param(run, key, value)
        if table:
            client.log_table(run, table, "pred.json")
        client.set_terminated(run, status)
        return run

    old = log("march")
    log("a", old, GOOD, depth=2)
    log("b", old, POOR, depth=None)
    new = log("april")
    log("c", new, POOR, depth=2)
    log("d", new, GOOD, depth=10)
    log("e", new, GOOD, "FAILED", depth=11)
    client.delete_run(log("f", new, GOOD, depth=12))
    return client
