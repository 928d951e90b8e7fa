# The graph. Every setting lives in params.yaml, and data/code/STAGE.json lists the code that a stage runs.
stages:
  links:
    cmd: fumehood stage links
    outs:
      - .fumehood-code/README: {cache: false}

  code:
    cmd: fumehood stage code
    deps:
      - .fumehood-code/README
      - .fumehood-code/fumehood
      - .fumehood-code/stages
      - .fumehood-code/flows
      - .fumehood-code/plug-ins
    outs:
      - data/code: {cache: false}

  folders:
    cmd: fumehood stage folders
    deps: [data/code/folders.json]
    outs: [data/raw/.keep, data/attention/.keep, models/base]

  pull:
    foreach: ${sources}
    do:
      cmd: fumehood stage pull ${key}
      params: ["sources.${key}"]
      deps: [data/code/pull.json]
      outs: ["data/raw/${key}"]

  pull-local:
    foreach: ${local_sources}
    do:
      cmd: fumehood stage pull ${key}
      deps: [data/code/pull.json, "${item.path}"]
      outs: ["data/raw/${key}"]

  scenes:
    foreach: ${scenes}
    do:
      cmd: fumehood stage scenes ${key}
      params: ["scenes.${key}"]
      deps: [data/code/scenes.json]
      outs: ["data/raw/${key}"]

  prepare:
    cmd: fumehood stage prepare
    params: [seed, benchmarks, local_sources]
    deps: [data/code/prepare.json, data/raw]
    outs: [data/prepared]

  index:
    cmd: fumehood stage index
    params: [corpus, retrieval, benchmarks, judges]
    deps: [data/code/index.json, data/raw, data/prepared]
    outs: [data/index]

  train:
    foreach: ${training}
    do:
      cmd: fumehood stage train ${key}
      params: ["training.${key}", "models.${item.model}", seed, benchmarks]
      deps: [data/code/train.json, data/raw, data/prepared, "models/${item.start}"]
      outs: ["models/${key}"]

  infer:
    foreach: ${models}
    do:
      cmd: fumehood stage infer ${key}
      params: ["models.${key}", seed, benchmarks, hints, retrieval, agents, restricted]
      deps: [data/code/infer.json, data/prepared, data/index]
      outs: ["data/answers/${key}.parquet"]

  infer-tuned:
    foreach: ${training}
    do:
      cmd: fumehood stage infer ${key}
      params: ["training.${key}", "models.${item.model}", seed, benchmarks, hints, retrieval, agents, restricted]
      deps: [data/code/infer.json, data/prepared, data/index, "models/${key}"]
      outs: ["data/answers/${key}.parquet"]

  attention:
    foreach: ${attention}
    do:
      cmd: fumehood stage attention ${key}
      params: ["attention.${key}", "models.${key}", "benchmarks.${item.benchmark}"]
      deps: [data/code/attention.json, data/raw, data/prepared]
      outs: ["data/attention/${key}"]

  judge:
    cmd: fumehood stage judge
    params: [models, training, benchmarks, judges, harm, retrieval, agents, restricted]
    deps: [data/code/judge.json, data/answers, data/prepared, data/index]
    outs: [data/grades.parquet]

  score:
    cmd: fumehood stage score
    params: [models, training, benchmarks, seed]
    deps: [data/code/score.json, data/answers, data/grades.parquet, data/prepared]
    outs: [data/results/scores.parquet, data/results/metrics.json, data/results/plot.json]
    metrics: [data/results/headlines.json]

  report:
    cmd: fumehood stage report
    params: [attention, training]
    deps:
      - data/code/report.json
      - data/results/scores.parquet
      - data/results/metrics.json
      - data/prepared
      - data/attention
      - models
    outs: [data/results/report.html]

  track:
    cmd: fumehood stage track
    params: [training]
    deps:
      - data/code/track.json
      - data/results/scores.parquet
      - data/results/metrics.json
      - data/results/report.html
      - models
    outs:
      - mlruns/mlflow.db: {persist: true, cache: false}

plots:
  - Headline metric of each cell:
      template: bar_horizontal
      x: value
      y: {data/results/plot.json: cell}
