launchfit_program_test(demo "with no GPU it says so and shows the plans" launchfit_demo
                       "No (GPU|CUDA toolkit) was found.*PX2 iGPU \\(sm_62\\) +fails +768.*exit 0$")
set_tests_properties("demo: with no GPU it says so and shows the plans" PROPERTIES
                     ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

if(TARGET launchfit_demo_image)
  launchfit_use_if_possible(png jpeg)
endif()
if(png_FOUND AND jpeg_FOUND)
  launchfit_tests(demo SOURCES image_files_test.cpp LINK launchfit_demo_image launchfit_jpeg)
else()
  launchfit_missing_tests(demo "built without image files")
endif()
