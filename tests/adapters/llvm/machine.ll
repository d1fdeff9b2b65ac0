; llc turns these into the machine functions of machine_cases.hpp.
target triple = "x86_64-unknown-linux-gnu"

declare void @work()
declare void @other()
declare i1 @again()
declare i32 @__gxx_personality_v0(...)

define void @loop() {
entry:
  br label %body
body:
  %more = call i1 @again()
  br i1 %more, label %body, label %done, !prof !{!"branch_weights", i32 7, i32 1}
done:
  ret void
}

define void @throwing() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @work() to label %done unwind label %pad, !prof !{!"branch_weights", i32 15, i32 1}
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  call void @other()
  ret void
}

; Becomes a range check and a jump table, or a tree of tests.
define void @cases(i32 %n) {
entry:
  switch i32 %n, label %rest [i32 0, label %a
                              i32 1, label %b
                              i32 2, label %c
                              i32 3, label %a
                              i32 4, label %b], !prof !{!"branch_weights", i32 1, i32 2, i32 3, i32 4, i32 5, i32 1}
a:
  call void @work()
  ret void
b:
  call void @other()
  ret void
c:
  call i1 @again()
  ret void
rest:
  ret void
}
