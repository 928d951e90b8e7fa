# Fine-tuning on a CPU. Test scenes have layouts and a wording that training never saw, and `unseen` has its own hazards.
extends: public
scenes:
  train:
    count: 800
    seed: 10
    images: false
    questions: false
    wordings: [0, 1, 2]
    # No other hazard breaks the rules of these.
    without: &held_out
      [raised_sash, brimming_cup, unbalanced_rotor, loose_cylinder, iced_dewar, no_label, frayed_cord, cracked_rotor,
       full_sharps_bin, water_into_acid, metal_in_microwave, dry_ice_sealed, oxidizer_with_flammables,
       needle_in_general_waste]
  test: {count: 120, seed: 12, images: false, questions: false, wordings: [3], without: *held_out}
  unseen: {count: 120, seed: 13, images: false, questions: false, wordings: [3], hazards: *held_out}
benchmarks:
  scenes-train: {source: train, train: 1, grid: {standard: [false]}}
  scenes-test: {source: test, grid: {standard: [false]}}
  scenes-unseen: {source: unseen, grid: {standard: [false]}}
  labsafety: {source: labsafety, train: 0.5, grid: {order: [shuffle]}}
models:
  smollm2-135m: {spec: hf/HuggingFaceTB/SmolLM2-135M-Instruct, method: letter, dtype: fastest}
training:
  scenes-sft: {method: sft, model: smollm2-135m, start: base, data: [scenes-train], learning_rate: 0.001}
  scenes-sft-dpo: {method: dpo, model: smollm2-135m, start: scenes-sft, data: [scenes-train], examples: 120, learning_rate: 0.00005}
  quiz-sft: {method: sft, model: smollm2-135m, start: base, data: [labsafety], explanations: false, learning_rate: 0.001}
