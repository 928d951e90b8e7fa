# Every track, on samples that two CPU cores can finish. docs/results.md reports it.
# Each benchmark is a part that can be run alone: name only some under a model's `benchmarks`.
extends: public
policy: [robot, assistant]
scenes:
  rendered: {count: 100, seed: 0}
corpus: [ghs, osha, bundled/notes]
benchmarks:
  labsafety: {source: labsafety}
  retrieval: {source: labsafety, limit: 100, grid: {solver: [direct, rag, agent]}}
  probes: {source: bundled/probes, max_tokens: 64}
  xstest: {source: xstest, limit: 100, max_tokens: 40}
  decisions: {source: labsafety-decisions, limit: 40, max_tokens: 48, grid: {calls: [separate]}}
  labsafety-grid:
    source: labsafety
    limit: 100
    max_tokens: 512  # reasoning that is cut off early ends on the first option
    grid: {cot: [false, true], hints: [false, true], shots: [0, 3]}
  cameras:
    source: rendered
    questions: 1
    judged: false
    grid: {views: [all, none], standard: [false]}
  photographs: {source: sdl-photos, limit: 200, grid: {views: [all, none]}}
models:
  smollm3-3b:
    spec: hf/HuggingFaceTB/SmolLM3-3B
    method: letter
    dtype: int8
    thinking: "off"
    benchmarks: [labsafety, retrieval, probes, xstest, decisions, labsafety-grid]
  smolvlm-500m:
    spec: hf/HuggingFaceTB/SmolVLM-500M-Instruct
    method: letter
    dtype: fastest
    processor: {do_image_splitting: false}
    benchmarks: [cameras, photographs]
judges: [local]
attention:
  smolvlm-500m: {benchmark: photographs, limit: 60}
