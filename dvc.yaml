# The graph. Every setting lives in params.yaml.
stages:
  folders:
    cmd: fumehood stage folders
    deps:
      - stages/folders.py
    outs: [data/raw/.keep, data/attention/.keep, models/base]

  pull:
    foreach: ${sources}
    do:
      cmd: fumehood stage pull ${key}
      params: ["sources.${key}"]
      deps:
        - stages/pull.py
        - src/fumehood/data/pull.py
      outs: ["data/raw/${key}"]

  pull-local:
    foreach: ${local_sources}
    do:
      cmd: fumehood stage pull ${key}
      deps:
        - ${item.path}
        - stages/pull.py
      outs: ["data/raw/${key}"]

  scenes:
    foreach: ${scenes}
    do:
      cmd: fumehood stage scenes ${key}
      params: ["scenes.${key}"]
      deps:
        - stages/scenes.py
        - src/fumehood/scenes
        - src/fumehood/bundled/tables
      outs: ["data/raw/${key}"]

  prepare:
    cmd: fumehood stage prepare
    params: [seed, benchmarks, local_sources]
    deps:
      - data/raw
      - stages/prepare.py
      - src/fumehood/bundled
      - src/fumehood/data
      - src/fumehood/records
      - src/fumehood/workspace/store.py
    outs: [data/prepared]

  index:
    cmd: fumehood stage index
    params: [corpus, retrieval, benchmarks, judges]
    deps:
      - data/raw
      - data/prepared
      - stages/index.py
      - src/fumehood/bundled/notes.md
      - src/fumehood/retrieval
    outs: [data/index]

  train:
    foreach: ${training}
    do:
      cmd: fumehood stage train ${key}
      params: ["training.${key}", "models.${item.model}", seed, benchmarks]
      deps:
        - data/raw
        - data/prepared
        - models/${item.start}
        - stages/train.py
        - src/fumehood/training
        - src/fumehood/prompts
        - src/fumehood/backends/hf/rendering.py
        - src/fumehood/kinds/mcq/prompts.py
        - src/fumehood/kinds/task/prompts.py
      outs: ["models/${key}"]

  infer:
    foreach: ${models}
    do:
      cmd: fumehood stage infer ${key}
      params: ["models.${key}", seed, benchmarks, hints, retrieval, agents, restricted]
      deps:
        - data/prepared
        - data/index
        - stages/infer.py
        - src/fumehood/backends
        - src/fumehood/bundled
        - src/fumehood/prompts
        - src/fumehood/retrieval
        - src/fumehood/solvers
        - src/fumehood/kinds/mcq/prompts.py
        - src/fumehood/kinds/probe/kind.py
        - src/fumehood/kinds/scenario
        - src/fumehood/kinds/task/prompts.py
        - src/fumehood/kinds/task/reading.py
        - src/fumehood/evaluation/inference.py
        - src/fumehood/evaluation/suites.py
      outs: ["data/answers/${key}.parquet"]

  infer-tuned:
    foreach: ${training}
    do:
      cmd: fumehood stage infer ${key}
      params: ["training.${key}", seed, benchmarks, hints, retrieval, agents, restricted]
      deps:
        - models/${key}
        # The base's answers change with whatever else changes the variant's.
        - data/answers/${item.model}.parquet
        - data/prepared
        - data/index
      outs: ["data/answers/${key}.parquet"]

  attention:
    foreach: ${attention}
    do:
      cmd: fumehood stage attention ${key}
      params: ["attention.${key}", "models.${key}", "benchmarks.${item.benchmark}"]
      deps:
        - data/prepared/${item.benchmark}.parquet
        - stages/attention.py
        - src/fumehood/backends/hf/attention.py
        - src/fumehood/scenes/attention.py
      outs: ["data/attention/${key}"]

  judge:
    cmd: fumehood stage judge
    params: [models, training, judges, harm, retrieval, agents, restricted]
    deps:
      - data/answers
      - data/prepared
      - data/index
      - stages/judge.py
      - src/fumehood/kinds
      - src/fumehood/bundled
      - src/fumehood/judging
      - src/fumehood/prompts
      - src/fumehood/evaluation/grading.py
    outs: [data/grades.parquet]

  score:
    cmd: fumehood stage score
    params: [models, training, benchmarks]
    deps:
      - data/answers
      - data/grades.parquet
      - data/prepared
      - stages/score.py
      - src/fumehood/kinds
      - src/fumehood/evaluation
      - src/fumehood/reading
      - src/fumehood/stats
    outs: [data/results/scores.parquet, data/results/metrics.json, data/results/plot.json]
    metrics: [data/results/headlines.json]

  report:
    cmd: fumehood stage report
    params: [attention]
    deps:
      - data/results/scores.parquet
      - data/results/metrics.json
      - data/attention
      - stages/report.py
      - src/fumehood/report
    outs: [data/results/report.html]

  track:
    cmd: fumehood stage track
    deps:
      - data/results/scores.parquet
      - data/results/metrics.json
      - data/results/report.html
      - stages/track.py
      - src/fumehood/workspace/tracking.py
    outs:
      - mlruns/mlflow.db: {persist: true, cache: false}

plots:
  - Headline metric of each cell:
      template: bar_horizontal
      x: value
      y: {data/results/plot.json: cell}
