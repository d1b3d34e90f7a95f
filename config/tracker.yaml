# Written by `python -m aerial_tracker.settings.reference`. Edit a copy.
/**:
  ros__parameters:
    # Configure and activate without a lifecycle manager. Takes true or false.
    autostart: true

    # Where to track; auto takes a GPU that works. Takes one of auto, cpu, cuda.
    device: "auto"

    # The tracker settings to start from. Takes one of default, fast, paper.
    preset: "default"

    # Seconds of frames kept for selections made on a late picture. Takes a number from 0 to 30.
    history_time: 2.0

    # Memory for those frames. Past it they are thinned out. Takes a whole number from 1 to 16384.
    history_megabytes: 128

    # Horizontal field of view in degrees, for bearings with no CameraInfo; 0 is unknown. Takes a
    # number from 0 to 170.
    field_of_view: 0.0

    # Most pixels across the preview. Takes a whole number from 64 to 3840.
    preview_width: 640

    # Most previews a second. Takes a number from 0.1 to 120.
    preview_rate: 10.0

    # Most kilobits a second for the preview. Quality falls to fit, then size, then rate. Takes a
    # whole number from 10 to 1e+06.
    preview_kilobits: 900

    # The rest follow the preset. Uncomment a line to overrule it.

    # A safetensors file to use in place of the shipped weights. Takes text.
    # weights: ""

    # CPU threads for the network, and for torch in the whole process; 0 is torch's choice. Takes a
    # whole number from 0 to 256.
    # threads: 0

    # The rate in Hz assumed of frames with no stamp. Takes a number from 0.1 to 1000.
    # frame_rate: 30.0

    # Run the trunk in 8 bits on a CPU and 16 on a GPU, which is twice as fast. Takes true or false.
    # reduced_precision: true

    # Pixels across a crop, a multiple of 16. Higher searches further, and is slower. Takes a whole
    # number from 96 to 256.
    # crop_side: 128

    # Pixels that the target measures in it. Higher shows less context. Takes a number from 16 to
    # 96.
    # target_size: 42.0

    # Most that a crop is enlarged. Higher shows small targets larger, in less context. Takes a
    # number from 1 to 8.
    # max_zoom: 3.0

    # Most crops searched in a frame, besides one that vets a find. Higher regains sooner, in slower
    # frames. Takes a whole number from 1 to 8.
    # looks: 2

    # Share of the velocity used to place the next search. Higher leads further. Takes a number from
    # 0 to 1.
    # velocity_gain: 0.85

    # Seconds over which velocity is smoothed. Higher is steadier and later. Takes a number from
    # 0.001 to 10.
    # velocity_time: 0.1

    # Spread of the preference for the predicted place. Higher allows longer jumps. Takes a number
    # from 0.1 to 10.
    # prior_sigma: 0.4

    # What each second without a trace of the target adds to that spread. Takes a number from 0 to
    # 100.
    # prior_growth: 2.0

    # Seconds after a sure frame in which its pixels may stand in for both stages. Higher is faster,
    # and slower to follow a change of size; 0 runs them on every frame. Takes a number from 0 to 1.
    # glance_time: 0.12

    # Score that this frame needs. Takes a number from 0 to 1.
    # glance_confidence: 0.8

    # Pixels that its target must measure. A smaller box is mostly background, which a glance may
    # follow. Takes a number from 0 to 1000.
    # glance_size: 16.0

    # Correlation with its pixels that a later one needs, and 0.1 more for glances to go on. Higher
    # runs the stages more. Takes a number from 0 to 1.
    # glance_match: 0.75

    # Say of the HOG filter; 0 turns it off. Takes a number from 0 to 10.
    # hog_weight: 0.0

    # Say of the colour filter; 0 turns it off. Takes a number from 0 to 10.
    # colour_weight: 0.4

    # Say of the filter on layer1; 0 turns it off. Takes a number from 0 to 10.
    # fine_weight: 0.0

    # Say of the filter on layer2; 0 turns it off. Takes a number from 0 to 10.
    # middle_weight: 1.0

    # Say of the filter on layer3; 0 turns it off. Takes a number from 0 to 10.
    # coarse_weight: 1.0

    # Width of the peak that filters learn. Higher is more tolerant, less exact. Takes a number from
    # 0.02 to 1.
    # label_sigma: 0.09

    # The same for the filter on layer2. Takes a number from 0.02 to 1.
    # middle_label_sigma: 0.135

    # The same for the filter on layer3. Takes a number from 0.02 to 1.
    # coarse_label_sigma: 0.2

    # Penalty on large filters. Higher fits less closely. Takes a number from 0.0001 to 10.
    # ridge: 0.01

    # Weight of the last filter against a new view. Higher adapts more slowly. Takes a number from 0
    # to 1000.
    # filter_memory: 9.0

    # Share of a new view in the colour histograms. Higher adapts sooner. Takes a number from 0 to
    # 1.
    # colour_rate: 0.04

    # Say of the matcher against all the filters together; 0 ignores it. Takes a number from 0 to 1.
    # matcher_weight: 0.6

    # Share of the matcher's recent view renewed in 0.1 s. Higher may drift. Takes a number from 0
    # to 1.
    # view_rate: 0.07

    # Response peaks that the box stage judges. Higher survives more clutter. Takes a whole number
    # from 1 to 8.
    # peaks: 3

    # How boxes are refined: by the network's offsets, by gradient ascent on its predicted IoU, or
    # not at all, which keeps the first size. Takes one of offsets, ascent, none.
    # box_method: "offsets"

    # Give the IoU-Net the first view, so that it boxes this target and not any object. Takes true
    # or false.
    # instance_aware: true

    # Boxes tried at each peak, the last the matcher's. If all are averaged, half are fitted without
    # the first view. Higher is slower. Takes a whole number from 1 to 64.
    # proposals: 2

    # How far proposals stray from the last box, as a share of its sides. Takes a number from 0 to
    # 0.5.
    # proposal_spread: 0.1

    # Refinement steps for each proposal. Higher is slower. Takes a whole number from 1 to 20.
    # steps: 1

    # Length of a gradient step. Higher may overshoot. Takes a number from 0 to 2.
    # ascent_rate: 0.25

    # Best proposals averaged into a peak's box. Takes a whole number from 1 to 64.
    # averaged: 3

    # Share kept of how the first box differs from the network's own. Higher keeps to a box around a
    # part of an object, and to a careless one. Takes a number from 0 to 1.
    # framing: 0.5

    # Predicted IoU at which a refined box starts to count. Higher is warier. Takes a number from 0
    # to 1.
    # doubted_iou: 0.3

    # Predicted IoU at which it counts in full. Takes a number from 0 to 1.
    # trusted_iou: 0.65

    # Share of a change of size that the next crop takes, at 10 Hz. Higher is quicker. Takes a
    # number from 0 to 1.
    # size_rate: 0.55

    # Most that a side may change in one frame, as a share of itself. Takes a number from 0 to 1.
    # max_size_change: 0.3

    # Score from which a followed target counts as seen. Higher gives up sooner. Takes a number from
    # 0 to 1.
    # seen_confidence: 0.24

    # Score that a lost target needs just where it should be. Higher waits longer. Takes a number
    # from 0 to 1.
    # regain_confidence: 0.35

    # Score that it needs far from there. Higher takes fewer look-alikes. Takes a number from 0 to
    # 2.
    # stray_confidence: 0.62

    # Score that a view needs to be remembered. Takes a number from 0 to 1.
    # sure_confidence: 0.7

    # Share of a low score that is made up by looking like the target of a moment ago. Higher
    # follows faster change, and notices an occlusion later. Takes a number from 0 to 1.
    # continuity: 0.5

    # Likeness of colours up to which a find is a stranger. Higher is warier. Takes a number from 0
    # to 1.
    # strange_colours: 0.1

    # Likeness from which they cast no doubt on it. Takes a number from 0 to 1.
    # own_colours: 0.7

    # Share added to the score of a find that nothing in the scene resembled. Takes a number from 0
    # to 5.
    # lead_bonus: 0.15

    # Response that a coasting box still follows. Higher relies more on motion. Takes a number from
    # 0 to 1.
    # trace_response: 0.2

    # Score from which the filters learn. Higher drifts and adapts less. Takes a number from 0 to 1.
    # learn_confidence: 0.65

    # Predicted IoU that learning needs as well. Takes a number from 0 to 1.
    # learn_iou: 0.5

    # Seconds between lessons while the target looks as usual. Higher is faster. Takes a number from
    # 0 to 10.
    # learn_time: 0.25

    # Seconds that an unseen target is predicted before it counts as lost. Takes a number from 0.01
    # to 60.
    # coast_time: 1.0

    # Seconds after a poor sight in which spare crops check for a swap. Higher is slower; 0 never
    # checks. Takes a number from 0 to 10.
    # probation_time: 0.8

    # Pixels up to which a target's box is checked for sticking to scenery. Higher is slower. Takes
    # a number from 0 to 1000.
    # stir_size: 20.0

    # Seconds of identical pictures after which the target is unseen; 0 is never. Takes a number
    # from 0 to 60.
    # freeze_time: 0.25
