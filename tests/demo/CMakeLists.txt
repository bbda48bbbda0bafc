launchfit_program_test(demo "with no GPU it says so and shows the plans" launchfit_demo
                       "No (GPU|CUDA toolkit) was found.*PX2 iGPU \\(sm_62\\) +fails +768.*exit 0$")
set_tests_properties("demo: with no GPU it says so and shows the plans" PROPERTIES
                     ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

launchfit_find(PNG)
launchfit_find(JPEG)
if(TARGET launchfit_demo_image AND PNG_FOUND AND JPEG_FOUND)
  launchfit_tests(demo SOURCES image_files_test.cpp LINK launchfit_demo_image JPEG::JPEG)
else()
  launchfit_missing_tests(demo "built without image files")
endif()
