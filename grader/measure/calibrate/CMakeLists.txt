if(APOD_HAVE_CUDA)
  apod_library(apod_calibrate SOURCES *.cu LINK apod_cuda apod_execute)
  target_link_libraries(apod_measure PUBLIC apod_calibrate)
endif()
