"""One camera's calibration, as camera_calibration writes it."""

CALIBRATION = """\
image_width: 640
image_height: 360
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [500.5    ,   0.     , 321.25   ,
           0.     , 502.     , 178.5    ,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.07, 1e-05, -0.0002, 0.000000]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1., 0., 0., 0., 1., 0., 0., 0., 1.]
projection_matrix:
  rows: 3
  cols: 4
  data: [440., 0., 320., 0., 0., 480., 178., 0., 0., 0., 1., 0.]
"""
K = [500.5, 0, 321.25, 0, 502, 178.5, 0, 0, 1]
D = [-0.25, 0.07, 0.00001, -0.0002, 0]
P = [440, 0, 320, 0, 0, 480, 178, 0, 0, 0, 1, 0]
