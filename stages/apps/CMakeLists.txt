apod_library(apod_apps GLUE ROOM 40000 LINK apod_kernels apod_io apod_picture apod_command)
apod_test(apps_tests LINK apod_judges apod_kernels apod_io DEPENDS apod)
