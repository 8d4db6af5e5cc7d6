"""The least that each harness writes, with a key wherever the real files can hold one."""

import json

KEY = "sk-not-a-real-key"


def saved(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def inspect(task="gpqa_diamond", questions=198, scores=None, status="success", failed=0, config=None, **run):
    scores = scores or {"choice": {"accuracy": 0.6, "stderr": 0.03}}
    return {
        "status": status,
        "eval": {
            "task": f"inspect_evals/{task}",
            "model": "hf/lab/ours",
            "model_args": {"api_key": KEY},
            "dataset": {"samples": 198, "sample_ids": list(range(questions))},
            "config": config or {"epochs": 4, "epochs_reducer": ["mean"]},
            **run,
        },
        "results": {
            "total_samples": 4 * questions,
            "completed_samples": 4 * questions - failed,
            "scores": [
                {"name": scorer, "metrics": {name: {"value": value} for name, value in metrics.items()}}
                for scorer, metrics in scores.items()
            ],
        },
    }


def lm_eval(task="gpqa_diamond_cot_zeroshot", questions=198, filters=None, output="generate_until", model="lab/ours"):
    values = {f"exact_match,{name}": score for name, score in (filters or {"flexible-extract": 0.6}).items()}
    return {
        "results": {task: {"alias": task, "exact_match_stderr,none": "N/A", **values}},
        "configs": {task: {"output_type": output}},
        "n-samples": {task: {"original": 198, "effective": questions}},
        "config": {"model": "vllm", "model_args": f"api_key={KEY},pretrained={model}", "limit": None},
    }


def lighteval(key="gpqa:diamond|0", metric="gpqa_pass@k:k=1", limit=None, category="GENERATIVE", model="lab/ours"):
    return {
        "config_general": {"model_name": model, "max_samples": limit, "model_config": {"api_key": KEY}},
        "results": {key: {metric: 0.6, f"{metric}_stderr": float("nan")}, "all": {metric: 0.6}},
        "config_tasks": {key: {"effective_num_docs": -1, "metrics": [{"category": category}]}},
    }


def evalscope(questions=198, **metric):
    metrics = [{"num": questions, "score": 0.6, **(metric or {"name": "mean_acc"})}]
    return {"model_name": "lab/ours", "dataset_name": "gpqa_diamond", "metrics": metrics, "analysis": KEY}


def record(name="GPQA Diamond", score=0.6, samples=None, **metric):
    result = {
        "evaluation_name": name,
        "metric_config": {"lower_is_better": False, "min_score": 0, "max_score": 1, **metric},
        "score_details": {"score": score, "uncertainty": {"num_samples": samples}},
    }
    return {"model_info": {"id": "lab/ours", "additional_details": {"model_args": KEY}}, "evaluation_results": [result]}
